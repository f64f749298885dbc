"""Reading a debate's options, and the choices that its ballots offer."""

from moothall.domain.choices import (
    Choice,
    Option,
    Vote,
)
from moothall.domain.debate.state import Debate
from moothall.domain.texts import Reader


def erased_option(index: int) -> str:
    return f"[erased option {index + 1}]"


def option_names(debate: Debate, read: Reader) -> list[str]:
    options = debate.opened.brief.options
    bodies = read(options)
    return [bodies.get(o.commitment, erased_option(i)) for i, o in enumerate(options)]


def ballot_options(debate: Debate, read: Reader) -> list[str]:
    """The options that a ballot chooses among; empty when it is on a motion."""
    return option_names(debate, read) if on_options(debate) else []


def on_options(debate: Debate) -> bool:
    """Whether ballots choose among the options, rather than judge a motion."""
    return debate.opened.brief.question == "options" and debate.protocol.verdict == "majority"


def offered(debate: Debate) -> list[Choice]:
    """The choices that can win."""
    options = debate.opened.brief.options if on_options(debate) else ()
    return [Option(index) for index in range(len(options))] or [*Vote]
