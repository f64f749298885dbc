"""Reading a debate's options, and the choices that its ballots offer."""

from collections.abc import Sequence

from moothall.domain.choices import (
    Choice,
    Option,
    Outcome,
    Vote,
)
from moothall.domain.debate.state import Debate
from moothall.domain.protocols.definition import Protocol
from moothall.domain.texts import Reader, TextRef


def erased_option(index: int) -> str:
    return f"[erased option {index + 1}]"


def options_of(debate: Debate) -> tuple[TextRef, ...]:
    """Those that it opened with or, failing any, the answers that its voters wrote in."""
    if not takes_write_ins(debate):
        return debate.opened.brief.options
    wordings: dict[Choice, TextRef] = {}
    for cast in (ballot.event for ballot in debate.ballots):
        known = wordings.get(cast.choice)
        # An answer outlives the erasure of one voter's words, if another gave it too.
        if cast.write_in and (known is None or known.commitment in debate.erased):
            wordings[cast.choice] = cast.write_in
    return tuple(wordings.values())


def takes_write_ins(debate: Debate) -> bool:
    return bool(debate.protocol.write_ins) and not debate.opened.brief.options


def takes_only_write_ins(debate: Debate) -> bool:
    """To "Which language?", the answer "Go" is no vote of support."""
    brief = debate.opened.brief
    return takes_write_ins(debate) and brief.question == "open" and not brief.unsettled


def option_names(debate: Debate, read: Reader) -> list[str]:
    options = options_of(debate)
    bodies = read(options)
    return [bodies.get(o.commitment, erased_option(i)) for i, o in enumerate(options)]


def ballot_options(debate: Debate, read: Reader) -> list[str]:
    """The options that a ballot chooses among; empty when it is on a motion."""
    return option_names(debate, read) if on_options(debate) else []


def on_options(debate: Debate) -> bool:
    """Whether ballots choose among the options, rather than judge a motion."""
    protocol = debate.protocol
    among = debate.opened.brief.question == "options"
    return among and protocol.verdict == "majority" and not protocol.has_a_decider


def offered(debate: Debate) -> list[Choice]:
    """The choices that can win."""
    options = [Option(index) for index in range(len(options_of(debate)))]
    if on_options(debate):
        return [*options]
    return [*Vote, *(options if takes_write_ins(debate) else ())]


def possible_outcomes(protocol: Protocol[str], options: Sequence[str]) -> Sequence[str]:
    if protocol.verdict == "none":
        return ()
    if protocol.verdict in ("unanimous", "answer"):
        return (Outcome.ANSWERED,)
    if protocol.has_a_decider or protocol.verdict == "review":
        return Outcome.GO, Outcome.ITERATE, Outcome.STOP
    return options or tuple(Outcome)
