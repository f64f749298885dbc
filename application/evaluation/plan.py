"""Checking every question, and setting the file against what its evaluation has on record."""

import hashlib
import json
import re
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, takewhile
from pathlib import PurePath
from typing import NamedTuple

from moothall.application.debates.open import Opener
from moothall.application.evaluation import recorded
from moothall.application.evaluation.progress import OnRecord, numbers_for, on_record
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import Ask
from moothall.application.messages.evaluation import Assignment, KnownQuestion, SetUp
from moothall.application.messages.fields import parse
from moothall.application.messages.opening import protocol_of
from moothall.application.ports.store import Snapshot
from moothall.domain.debate.budgets import require_prices
from moothall.domain.debate.draft import Draft
from moothall.domain.errors import AlreadyExists, InvalidInput
from moothall.domain.evaluation.answer_keys import Placing, checked_key, matches, require_scorable
from moothall.domain.events.fields import Limits, Price

_SHAPE_ANSWERS = {"temperature", "effort", "max_output_tokens", "context_window"}


class Job(NamedTuple):
    question: KnownQuestion
    placing: Placing
    begun: OnRecord | None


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
    new_keys: dict[str, str | None] = field(default_factory=dict)
    """By stream, each key that the file has changed or dropped."""
    skipped_lines: list[int] = field(default_factory=list)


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
        rows = [self._checked(question) for question in assignment.questions]
        prints = [_fingerprint(question) for question in rows]
        self._require_one_key_each(rows, prints)
        evaluation, name, earlier = self._evaluation_for(setup, set(prints), prices)
        spent = sum(each.tokens for each in earlier), sum(each.cost for each in earlier)
        plan = Plan(evaluation, name, prices, *spent)
        numbered = list(zip(numbers_for(prints, earlier), rows, strict=True))
        keys = {number: row.answer for number, row in numbered}
        begun = {(each.question, each.repeat): each for each in earlier}
        for each in earlier:  # a run never writes back what was erased
            if each.fingerprint and not each.key_erased and keys.get(each.question) != each.key:
                plan.new_keys[each.stream] = keys.get(each.question)
        numbered = numbered[: assignment.limit]
        plan.skipped_lines = [row.line for number, row in numbered if number is None]
        for repeat in range(1, assignment.repeat + 1):  # a budget then covers each question first
            for number, row in ((number, row) for number, row in numbered if number):
                plan.wanted += 1
                had = begun.get((number, repeat))
                if had is None or (had.unfinished and had.fingerprint):
                    plan.jobs.append(
                        Job(row, Placing(evaluation, name, setup, number, repeat), had)
                    )
        # Those that failed may fail for ever, and must not keep the rest from being asked.
        plan.jobs.sort(key=lambda job: job.begun is not None and job.begun.failed)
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
            debate.settings.model_dump(include=_SHAPE_ANSWERS),
            debate.opened.rules,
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

    def _require_one_key_each(self, rows: Sequence[KnownQuestion], prints: Sequence[bytes]) -> None:
        firsts: dict[bytes, KnownQuestion] = {}
        for row, fingerprint in zip(rows, prints, strict=True):
            first = firsts.setdefault(fingerprint, row)
            if not matches(row.answer, first.answer):
                place = f"{self._assignment.file}, line {row.line}"
                raise InvalidInput(
                    f"{place}: Line {first.line} has this question, with another answer."
                )

    def _evaluation_for(
        self, setup: str, prints: set[bytes], prices: Sequence[Price]
    ) -> tuple[str, str, list[OnRecord]]:
        """The UUID, name and debates of the one that goes on, or of a new one."""
        known = {summary.name: summary.id for summary, _ in recorded.summaries(self._snapshot)}
        nameless = [name for name, evaluation in known.items() if name == evaluation]
        free = next((name for name in self._names(setup) if name not in known), None)
        for name in [*takewhile(known.__contains__, self._names(setup)), *nameless]:
            debates = recorded.debates_of(self._snapshot, known[name])
            earlier = [on_record(self._snapshot, debate, prices) for debate in debates]
            if (unlike := self._difference(earlier, setup, prints)) is None:
                return known[name], name, earlier
            if free is None:
                raise AlreadyExists(
                    f"The evaluation '{name}' was run with {unlike}; give another name."
                )
        assert free is not None
        return str(uuid.uuid4()), free, []

    def _difference(
        self, earlier: Sequence[OnRecord], setup: str, prints: set[bytes]
    ) -> str | None:
        """Unless it was named, it must share half its questions: two files may have one name."""
        if {each.setup for each in earlier if each.setup} != {setup}:
            return "other models, settings or protocol"
        asked = {each.fingerprint for each in earlier if each.fingerprint and each.key}
        shared = sum(each in prints for each in {each.fingerprint for each in earlier})
        enough = 1 if self._assignment.name else max(len(asked) / 2, 1)
        return None if shared >= enough else "other questions"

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
