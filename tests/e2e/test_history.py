import re

import httpx2

from support.model_server import PATIENCE


def test_looking_back_is_served(moothall):
    origin = re.search(r"http://[\d.:]+", moothall.start("serve", "--port", "0").stderr.readline())

    def api(method, **fields):
        url = f"{origin[0]}/moothall.v1.DebateService/{method}"
        return httpx2.post(url, json=fields, timeout=PATIENCE, trust_env=False).json()

    api("Ask", topic="Should we lend seeds?", id="d", models=["offline"])
    assert api("ForkDebate", id="d", at=6, new_id="f")["status"] == "decided"
    assert api("Replay", id="f")["ok"]
    assert api("GetDebateAt", id="d", at=4)["turn_count"] == 1
    assert api("GetDebateAt", id="d", at="soon")["code"] == "invalid_argument"
    assert "lend seeds" in api("GetPrompt", id="f", index=0)["user"]
    assert "outcome" not in api("DiffDebates", a="d", b="f")["differences"]
