import pytest

from moothall.domain.errors import Refused
from moothall.domain.lifecycle import Status, Trigger, leads_to, require

ALWAYS = dict.fromkeys(["redact", "publish", "account", "assess", "hold"]) | {
    "force_close": "force_closed"
}
ALLOWED = {
    "active": ALWAYS
    | dict.fromkeys(["proceed", "amend", "resume"])
    | {"pause": "paused", "decide": "decided", "deadlock": "stalemate", "exhaust": "exhausted"},
    "paused": ALWAYS | {"resume": "active", "amend": None},
    **dict.fromkeys(("decided", "stalemate", "force_closed"), ALWAYS | {"supersede": None}),
}


@pytest.mark.parametrize("trigger", Trigger)
@pytest.mark.parametrize("status", Status)
def test_every_pair_of_status_and_trigger(status, trigger):
    allowed = ALLOWED.get(status, ALWAYS)
    if trigger in allowed:
        require(status, trigger)
        assert leads_to(status, trigger) == (allowed[trigger] or status)
    else:
        assert leads_to(status, trigger) is None
        with pytest.raises(Refused):
            require(status, trigger)
