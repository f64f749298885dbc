"""Tiers files, and runs planned from them."""

from pathlib import Path

import yaml

from moothall.adapters.mcp.tiers.planning import plan_run
from moothall.application.messages.caller import Caller
from support.desk import ACTOR

TOPIC = "How should the seed library run?"
SEATS = ("wind", "wall", "door")


def tier(prefix="v", roles=None, **settings):
    """Each seat has a model of its own, `v/wind` and so on."""
    usual = {seat: {"provider": "openrouter", "model": f"{prefix}/{seat}"} for seat in SEATS}
    return {**usual, **(roles or {}), "settings": settings}


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, "utf-8")
    return str(Path(path).absolute())


def write_tiers(path="tiers.yaml", **tiers):
    return write(path, yaml.safe_dump(tiers))


def plan(**arguments):
    return plan_run(Caller(ACTOR), **{"topic": TOPIC, "thread_id": "d", **arguments})


def isolate(monkeypatch, tmp_path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    for name in ("DEBATE_HALL_TIERS_FILE", "HESTAI_INTEGRATION"):
        monkeypatch.delenv(name, raising=False)
