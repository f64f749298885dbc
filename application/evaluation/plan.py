"""Checking every question, and setting the file against what its evaluation has on record."""

import hashlib
import json
import re
import uuid
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import PurePath
from typing import NamedTuple

from moothall.application.debates.open import Opener
from moothall.application.evaluation import recorded
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import Ask
from moothall.application.messages.evaluation import Assignment, KnownQuestion, SetUp
from moothall.application.messages.fields import parse
from moothall.application.messages.opening import protocol_of
from moothall.application.ports.store import Snapshot
from moothall.domain.debate.budgets import require_prices
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.errors import AlreadyExists, InvalidInput
from moothall.domain.evaluation.answer_keys import Placing, checked_key, require_scorable
from moothall.domain.events.fields import Limits, Price
from moothall.domain.lifecycle import UNFINISHED
from moothall.domain.texts import refs_in


class OnRecord(NamedTuple):
    stream: str
    question: int
    repeat: int
    fingerprint: bytes | None
    setup: str | None
    key: str | None
    taken_out: bool
    unfinished: bool
    tokens: int
    cost: float


class Job(NamedTuple):
    question: KnownQuestion
    placing: Placing
    stream: str | None
    """The debate to resume, if one was begun."""


@dataclass
class Plan:
    evaluation: str
    name: str
    prices: Sequence[Price]
    tokens: int
    cost: float
    """This and `tokens` are what earlier runs spent."""
    wanted: int = 0
    """The debates that the assignment calls for, finished or not."""
    jobs: list[Job] = field(default_factory=list)
    new_keys: list[tuple[str, Placing, str | None]] = field(default_factory=list)
    """For each stream whose key the file has changed or dropped."""


def fields_for(set_up: SetUp, question: KnownQuestion) -> dict[str, object]:
    """Those of the `Ask` that puts this question."""
    context = [question.context] if question.context else []
    return {
        **dict(set_up),
        "topic": question.question,
        "options": question.options,
        "context": context,
    }


class Planner:
    def __init__(
        self, snapshot: Snapshot, opener: Opener, assignment: Assignment, caller: Caller
    ) -> None:
        self._snapshot, self._opener, self._caller = snapshot, opener, caller
        self._assignment = assignment

    def plan(self) -> Plan:
        """Raises on a bad set-up or a bad row, and stores nothing."""
        assignment, (setup, prices) = self._assignment, self._checked_set_up()
        questions = [self._checked(question) for question in assignment.questions]
        prints = [_fingerprint(question) for question in questions]
        evaluation, name, earlier = self._evaluation_for(setup, set(prints))
        spent = sum(each.tokens for each in earlier), sum(each.cost for each in earlier)
        plan, begun = Plan(evaluation, name, prices, *spent), defaultdict[int, list[OnRecord]](list)

        def placing(number: int, repeat: int) -> Placing:
            return Placing(evaluation, name, setup, number, repeat)

        numbered = dict(zip(_numbers(prints, earlier), questions, strict=True))
        for each in earlier:
            question = numbered.get(each.question) if each.fingerprint else None
            if question:
                begun[each.question].append(each)
            if question.answer != each.key if question else not each.taken_out:
                key = question.answer if question else None
                plan.new_keys.append((each.stream, placing(each.question, each.repeat), key))
        for repeat in range(1, assignment.repeat + 1):  # a budget then covers each question first
            for number, question in list(numbered.items())[: assignment.limit]:
                plan.wanted += 1
                had = next((each for each in begun[number] if each.repeat == repeat), None)
                if had is None or had.unfinished:
                    plan.jobs.append(Job(question, placing(number, repeat), had and had.stream))
        return plan

    def draft(self, question: KnownQuestion) -> Draft:
        ask = parse(Ask, **fields_for(self._assignment.set_up, question))
        return self._opener.open(self._snapshot, ask, self._caller)[0]

    def _checked_set_up(self) -> tuple[str, Sequence[Price]]:
        """A digest of all that decides what the models answer, and their prices."""
        assignment = self._assignment
        # It has context, so that a review is refused as unscorable and not for the want of that.
        sample = KnownQuestion(line=0, question="Why?", answer="1", context="None.")
        debate = self.draft(sample).debate
        require_scorable(debate)
        models, prices = [*filter(None, debate.holders.values())], debate.opened.prices
        require_prices(Limits(cost=assignment.max_cost), models, prices)
        protocol = protocol_of(parse(Ask, **fields_for(assignment.set_up, sample)))
        decisive = [
            protocol.model_dump(mode="json", exclude_defaults=True),
            [(model.name, model.agent) for model in models],
            [debate.settings.temperature, debate.settings.effort, debate.opened.rules],
        ]
        return hashlib.sha256(json.dumps(decisive).encode()).hexdigest(), prices

    def _checked(self, question: KnownQuestion) -> KnownQuestion:
        try:
            if question.options or question.context:  # only these can make an opening fail
                self.draft(question)
            key = checked_key(question.answer, question.options)
        except InvalidInput as error:
            raise InvalidInput(f"{self._assignment.file}, line {question.line}: {error}") from None
        return question.model_copy(update={"answer": key})

    def _evaluation_for(self, setup: str, prints: set[bytes]) -> tuple[str, str, list[OnRecord]]:
        """One goes on if it has the same set-up and some of the same questions."""
        known = {summary.name: summary.id for summary, _ in recorded.summaries(self._snapshot)}
        for name in self._names(setup):
            if name not in known:
                return str(uuid.uuid4()), name, []
            debates = recorded.debates_of(self._snapshot, known[name])
            earlier = [_on_record(self._snapshot, debate) for debate in debates]
            same_set_up = all(each.setup in (setup, None) for each in earlier)
            if same_set_up and any(each.fingerprint in prints for each in earlier):
                return known[name], name, earlier
        other = "other questions" if same_set_up else "other models, settings or protocol"
        raise AlreadyExists(f"The evaluation '{name}' was run with {other}; give another name.")

    def _names(self, setup: str) -> Iterator[str]:
        if self._assignment.name:
            yield self._assignment.name
            return
        stem = re.sub(r"[^A-Za-z0-9_]+", "-", PurePath(self._assignment.file).stem)
        yield (name := f"{stem.strip('-')[:60] or 'eval'}-{setup[:6]}")
        yield from (f"{name}-{number}" for number in count(2))


def _fingerprint(question: KnownQuestion) -> bytes:
    context = [question.context] if question.context else []
    return recorded.fingerprint(question.question, question.options, context)


def _numbers(prints: Sequence[bytes], earlier: Sequence[OnRecord]) -> Iterator[int]:
    """A question keeps the number that it has on record. A new one takes its place in the file."""
    taken = {each.question for each in earlier}
    had: dict[bytes | None, deque[int]] = defaultdict(deque)
    for number, known in sorted(
        {e.question: e.fingerprint for e in earlier if e.fingerprint}.items()
    ):
        had[known].append(number)
    spare = count(max([len(prints), *taken]) + 1)
    for place, known in enumerate(prints, 1):
        yield had[known].popleft() if had[known] else next(spare) if place in taken else place


def _on_record(snapshot: Snapshot, debate: Debate) -> OnRecord:
    placed = debate.answer_key
    assert placed is not None, "it was found as part of an evaluation"
    words = recorded.texts_of(snapshot, debate, refs_in(placed))
    return OnRecord(
        stream=debate.stream,
        question=placed.question,
        repeat=placed.repeat,
        fingerprint=recorded.fingerprint_of(snapshot, debate),
        setup=words.get(placed.setup.commitment),
        key=words.get(placed.key.commitment) if placed.key else None,
        taken_out=placed.key is None,
        unfinished=debate.status in UNFINISHED,
        tokens=debate.tokens,
        cost=debate.cost,
    )
