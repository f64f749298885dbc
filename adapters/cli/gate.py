"""`--require`: an exit status by which a script can wait on a debate's outcome."""

from collections.abc import Sequence

import typer

from moothall.adapters.cli.output.terminal import Exit, say
from moothall.adapters.formats.outcomes import outcome_label
from moothall.application.messages.views import DebateView
from moothall.domain.errors import InvalidInput


def check_possible(required: Sequence[str], possible: Sequence[str]) -> None:
    """Before any model is paid, so that a mistyped name is not taken for a verdict."""
    if required and not possible:
        raise InvalidInput("--require needs a protocol that votes, such as the council.")
    for name in required:
        if _key(name) not in map(_key, possible):
            raise InvalidInput(f"--require takes one of: {', '.join(possible)}; not '{name}'.")


def exit_unless_met(required: Sequence[str], debate: DebateView) -> None:
    if not required:
        return
    outcome = outcome_label(debate)
    if debate.offline:
        why = "offline keyword rules took part, and their verdict passes no gate"
    elif outcome is None or _key(outcome) not in map(_key, required):
        why = f"the outcome is {outcome or 'none'}, not {' or '.join(required)}"
    else:
        return
    say(f"--require is not met: {why}.", "bold red", stderr=True)
    raise typer.Exit(Exit.NOT_AS_REQUIRED)


def _key(name: str) -> str:
    return " ".join(name.casefold().split())
