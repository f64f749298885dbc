import pytest

from moothall.domain.errors import Refused
from moothall.domain.lifecycle import Status, Trigger, after

ALWAYS = {"redact": None, "publish": None, "force_close": "force_closed"}
ALLOWED = {
    "active": ALWAYS
    | dict.fromkeys(["proceed", "amend", "resume"])
    | {"pause": "paused", "decide": "decided", "deadlock": "stalemate", "exhaust": "exhausted"},
    "paused": ALWAYS | {"resume": "active", "amend": None},
}


@pytest.mark.parametrize("trigger", Trigger)
@pytest.mark.parametrize("status", Status)
def test_every_pair_of_status_and_trigger(status, trigger):
    allowed = ALLOWED.get(status, ALWAYS)
    if trigger in allowed:
        assert after(status, trigger) == (allowed[trigger] or status)
    else:
        with pytest.raises(Refused):
            after(status, trigger)
