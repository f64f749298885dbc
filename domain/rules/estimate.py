"""What a debate that has just been opened is likely to take, with no model called."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from moothall.domain.debate.options import on_options
from moothall.domain.debate.state import Debate
from moothall.domain.events.fields import Step, Usage
from moothall.domain.protocols.definition import Form, Phase
from moothall.domain.rule_sets.registry import rules_of
from moothall.domain.rules.needless_phases import FOR_A_VOTE, FOR_AN_ANSWER
from moothall.domain.texts import Reader, TextRef
from moothall.domain.values import OFFLINE

TOKENS_A_REPLY = 700

_ONLY_IF_NEEDED = (Form.RUN_OFF, Form.VERDICTS)


class Forecast(NamedTuple):
    tokens_a_reply: int
    fewest_calls: int
    calls: list[tuple[str, Usage]]
    """The model and the tokens of each, if every phase is needed and no call is made again."""


def forecast(debate: Debate, read: Reader) -> Forecast:
    brief, first = debate.opened.brief, debate.protocol.phases[0]
    step, window = Step(phase=first.name, position=0, round=1), debate.settings.context_window
    shared = rules_of(debate).prompt(debate, step, first.seats[0], read, window).tokens
    kinds = (True, False) if brief.unsettled else (brief.question == "open",)
    longest, shortest = (
        [list(_calls(debate, _phases(debate, is_open, early=early), shared)) for is_open in kinds]
        for early in (False, True)
    )
    return Forecast(_reply_length(debate), min(map(len, shortest)), max(longest, key=len))


def _reply_length(debate: Debate) -> int:
    return min(TOKENS_A_REPLY, debate.settings.max_output_tokens)


def _phases(debate: Debate, is_open: bool, *, early: bool) -> list[Phase[TextRef]]:
    """`early`: the seats agree at the first chance."""
    protocol = debate.protocol
    answering = protocol.verdict == "answer" or (is_open and protocol.has(Form.ANSWER))
    passed = {*(FOR_A_VOTE if answering else FOR_AN_ANSWER), *(_ONLY_IF_NEEDED if early else ())}
    passed |= {Form.MOTION} if not is_open else set()
    passed |= {Form.RUN_OFF} if not on_options(debate) else set()
    rounds = 1 if early and protocol.verdict == "unanimous" else protocol.rounds
    phases = [
        phase
        for stage, times in (("opening", 1), ("round", rounds), ("closing", 1))
        for _ in range(times)
        for phase in protocol.phases
        if phase.stage == stage and phase.form not in passed
    ]
    if early and (answering or protocol.quick):
        blind = (n for n, phase in enumerate(phases) if phase.form in (Form.PROPOSAL, Form.ANSWER))
        return phases[: next(blind, len(phases)) + 1]
    return phases


def _calls(
    debate: Debate, phases: list[Phase[TextRef]], shared: int
) -> Iterator[tuple[str, Usage]]:
    reply, replies = _reply_length(debate), Counter[str]()
    for phase in phases:
        heard = sum(n for name, n in replies.items() if phase.sees is None or name in phase.sees)
        heard = len(phase.seats) if phase.form in (Form.RANKING, Form.VERDICTS) else heard
        tokens = min(shared + heard * reply, debate.settings.context_window or 2**62)
        for model in filter(None, map(debate.holders.get, phase.seats)):
            if not (phase.form is Form.RECORD and model.name == OFFLINE):
                yield model.name, Usage(input_tokens=tokens, output_tokens=reply)
        replies[phase.name] += len(phase.seats)
