"""What earlier runs of an evaluation have done, and which rows of the file that covers."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from moothall.application.evaluation import recorded
from moothall.application.ports.store import Snapshot
from moothall.domain.debate.budgets import charge_for
from moothall.domain.debate.state import Debate
from moothall.domain.evaluation.scoring import has_failed
from moothall.domain.events import Contribution
from moothall.domain.events.fields import Price
from moothall.domain.lifecycle import UNFINISHED
from moothall.domain.texts import refs_in


class OnRecord(NamedTuple):
    stream: str
    question: int
    repeat: int
    fingerprint: bytes | None
    """None if the question is erased."""
    setup: str | None
    key: str | None
    key_erased: bool
    unfinished: bool
    failed: bool
    tokens: int
    cost: float


def on_record(snapshot: Snapshot, debate: Debate, prices: Sequence[Price]) -> OnRecord:
    """`prices` stand in for any that the debate was opened without."""
    placed, prices = debate.answer_key, [*debate.prices, *prices]
    assert placed is not None, "it was found as part of an evaluation"
    words = recorded.texts_of(snapshot, debate, refs_in(placed))
    calls = (each.event for each in debate.history if isinstance(each.event, Contribution))
    return OnRecord(
        stream=debate.stream,
        question=placed.question,
        repeat=placed.repeat,
        fingerprint=recorded.fingerprint_of(snapshot, debate),
        setup=words.get(placed.setup.commitment),
        key=words.get(placed.key.commitment) if placed.key else None,
        key_erased=placed.key is not None and placed.key.commitment in debate.erased,
        unfinished=debate.status in UNFINISHED,
        failed=has_failed(debate),
        tokens=debate.tokens,
        cost=sum(charge_for(call, prices)[1] for call in calls),
    )


def numbers_for(prints: Sequence[bytes], earlier: Sequence[OnRecord]) -> Iterator[int | None]:
    """A question keeps the number that it has on record, and a new one takes its place in the file.

    None for a row that stands where an erased question did: it may well be that question.
    """
    known = {each.question: each.fingerprint for each in earlier if each.fingerprint}
    taken = {each.question for each in earlier}
    had: dict[bytes, deque[int]] = defaultdict(deque)
    for number, fingerprint in sorted(known.items()):
        had[fingerprint].append(number)
    spare = count(max([len(prints), *taken]) + 1)
    for place, fingerprint in enumerate(prints, 1):
        if had[fingerprint]:
            yield had[fingerprint].popleft()
        elif place in known:
            yield next(spare)
        else:
            yield None if place in taken else place
