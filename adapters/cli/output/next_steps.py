"""Saying where a debate stands, and what to do next."""

import shlex
from collections import Counter
from functools import partial

from moothall.adapters.cli.output.terminal import say
from moothall.adapters.formats.oversight_phrases import others_due
from moothall.adapters.formats.phrases import failure_line, whose_turn
from moothall.adapters.formats.styled import why_it_stopped
from moothall.application.messages.views import DebateView
from moothall.domain.events.fields import Fault
from moothall.domain.lifecycle import Status


def explain_unfinished(debate: DebateView, *, stderr: bool = False) -> None:
    tell = partial(say, stderr=stderr)
    if stopped := why_it_stopped(debate):
        tell(*stopped)
    if debate.status is Status.PAUSED:
        for failure in debate.failures:
            tell(f"  {failure_line(failure)}")
        tell(f"To go on: moothall resume {debate.id}{_remedies(debate)}")
    elif debate.status is Status.ACTIVE:
        tell(whose_turn(debate))
        models = {seat.name for seat in debate.seats if seat.model}
        due = debate.next.seats if debate.next and models else []
        owners = others_due(debate)
        for seat, owner in owners.items():
            tell(f"Waiting for {owner}, whose seat is {seat}.")
        for seat in due:
            if seat not in models and seat not in owners:
                tell(f"Waiting for a person: moothall say {debate.id} {shlex.quote(seat)} TEXT")
        if models.intersection(due):
            tell(f"If nothing is running it: moothall resume {debate.id}")


def offer_next_steps(debate: DebateView, *, transcript: bool) -> None:
    """Only those that the debate would take."""
    if not debate.decision or debate.deleted:
        return
    decided, name = debate.status is Status.DECIDED, debate.id
    unsigned = debate.sign_off == "pending" and not (debate.superseded_by or debate.expired_at)
    steps = (
        ("Sign off", f"sign-off {name} approve|reject", decided and unsigned),
        ("Follow up", f"ask QUESTION --follows {name}", not debate.expired_at),
        (
            "Hindsight",
            f"hindsight {name} right|wrong",
            decided and not (debate.hindsight or debate.answer_key),
        ),
        ("Transcript", f"show {name}", transcript),
        ("Check", f"verify {name}", True),
    )
    lines = (f"{label + ':':<12}moothall {command}" for label, command, fits in steps if fits)
    say("\n".join(["", *lines]), "dim")


def _remedies(debate: DebateView) -> str:
    faults, settings = Counter(failure.kind for failure in debate.failures), debate.settings
    flags = []
    if faults[Fault.TIMEOUT]:
        flags.append(f" --timeout {settings.timeout * 2:g}")
    if faults[Fault.TIMEOUT] + faults[Fault.RATE_LIMITED] > 1:  # they may be queueing at the server
        flags.append(" --concurrency 1")
    if any("raise max_output_tokens" in failure.cause for failure in debate.failures):
        flags.append(f" --max-output-tokens {settings.max_output_tokens * 2}")
    return "".join(flags)
