"""What a seat's earlier attempts at a step mean for its next one."""

from moothall.domain.debate.state import Debate
from moothall.domain.events import AttemptFailed, RoleHandedOff
from moothall.domain.events.fields import Fault, Step


def ran_out_of_room(debate: Debate, step: Step, seat: str) -> bool:
    """Whether the seat's last attempt at this step was cut off, and is to be made again."""
    for event in (envelope.event for envelope in reversed(debate.history)):
        if isinstance(event, RoleHandedOff):
            break
        if not isinstance(event, AttemptFailed) or (event.step, event.seat) != (step, seat):
            continue
        if event.final or event.fault is Fault.CUT_OFF:
            return not event.final
    return False
