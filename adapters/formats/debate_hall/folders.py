"""Where debate-hall keeps its files."""

import os
from pathlib import Path

from moothall.adapters.settings import project_root


def state_folder() -> Path:
    return _folder("DEBATE_HALL_STATE_DIR", "debates")


def decisions_folder() -> Path:
    return _folder("DEBATE_HALL_CONTEXT_DIR", ".hestai/state/context") / "decisions"


def _folder(variable: str, default: str) -> Path:
    if given := os.environ.get(variable):
        return Path(os.path.expanduser(given)).absolute()  # noqa: PTH111 (never raises)
    return (project_root() or Path.cwd()) / default
