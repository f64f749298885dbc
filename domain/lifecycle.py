"""The statuses of a debate, and what may happen in each."""

from enum import StrEnum
from functools import cache
from types import SimpleNamespace
from typing import Any

from transitions import Machine, MachineError

from moothall.domain.errors import Refused


class Status(StrEnum):
    ACTIVE = "active"
    PAUSED = "paused"
    DECIDED = "decided"
    STALEMATE = "stalemate"
    EXHAUSTED = "exhausted"
    FORCE_CLOSED = "force_closed"


class Trigger(StrEnum):
    PROCEED = "proceed"
    PAUSE = "pause"
    RESUME = "resume"
    AMEND = "amend"
    DECIDE = "decide"
    DEADLOCK = "deadlock"
    EXHAUST = "exhaust"
    FORCE_CLOSE = "force_close"
    REDACT = "redact"
    PUBLISH = "publish"
    ACCOUNT = "account"
    SUPERSEDE = "supersede"
    ASSESS = "assess"
    HOLD = "hold"


UNFINISHED = (Status.ACTIVE, Status.PAUSED)

# Trigger, the statuses that allow it, and where it leads (None: the status stays).
_RULES: tuple[tuple[Trigger, tuple[Status, ...], Status | None], ...] = (
    (Trigger.PROCEED, (Status.ACTIVE,), None),
    (Trigger.PAUSE, (Status.ACTIVE,), Status.PAUSED),
    (Trigger.RESUME, UNFINISHED, Status.ACTIVE),
    (Trigger.AMEND, UNFINISHED, None),
    (Trigger.DECIDE, (Status.ACTIVE,), Status.DECIDED),
    (Trigger.DEADLOCK, (Status.ACTIVE,), Status.STALEMATE),
    (Trigger.EXHAUST, (Status.ACTIVE,), Status.EXHAUSTED),
    (Trigger.FORCE_CLOSE, tuple(Status), Status.FORCE_CLOSED),
    (Trigger.REDACT, tuple(Status), None),
    (Trigger.PUBLISH, tuple(Status), None),
    (Trigger.ACCOUNT, tuple(Status), None),
    (Trigger.ASSESS, tuple(Status), None),
    (Trigger.HOLD, tuple(Status), None),
    (Trigger.SUPERSEDE, (Status.DECIDED, Status.STALEMATE, Status.FORCE_CLOSED), None),
)

_DEFINITION: dict[str, Any] = {
    "states": [status.value for status in Status],
    "initial": Status.ACTIVE.value,
    "auto_transitions": False,
    "transitions": [
        [trigger.value, [source.value for source in sources], target and target.value]
        for trigger, sources, target in _RULES
    ],
}

# One machine serves every debate: building one for each costs twenty times as much.
_MACHINE = Machine(model=None, **_DEFINITION)


@cache
def leads_to(status: Status, trigger: Trigger) -> Status | None:
    """The status after a trigger, or None if the machine does not allow it."""
    probe = SimpleNamespace(state=status.value)
    try:
        _MACHINE.events[trigger.value].trigger(probe)
    except MachineError:
        return None
    return Status(probe.state)


def require(status: Status, trigger: Trigger) -> None:
    """Raises Refused unless the status allows the trigger."""
    if leads_to(status, trigger):
        return
    if status is Status.PAUSED:
        raise Refused("The debate is paused; resume it first.")
    raise Refused(f"The debate is closed ({status}) and cannot go on.")


def diagram() -> str:
    """The machine in Mermaid's notation."""
    from transitions.extensions import GraphMachine

    drawn = GraphMachine(graph_engine="mermaid", **_DEFINITION).get_graph().draw(None)
    arrows = [line for line in drawn.splitlines() if "-->" in line]
    return "\n".join(["stateDiagram-v2", *arrows])
