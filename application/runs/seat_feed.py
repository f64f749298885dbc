"""Following the seats that are being asked: who and since when from the log, words from memory."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import aclosing
from datetime import datetime

from moothall.application.messages.caller import Caller
from moothall.application.messages.streams import AskedSeat, AskedSeats, WatchSeats
from moothall.application.ports.store import Store
from moothall.application.read_models.loading import current
from moothall.application.runs.live_words import CallKey, LiveWords, Written
from moothall.application.streams.log_poller import LogPoller
from moothall.domain import events
from moothall.domain.debate.state import Debate
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import Fault
from moothall.domain.lifecycle import Status
from moothall.domain.parsing.partial_reply import words_so_far
from moothall.domain.rules.next_step import due_models
from moothall.domain.rules.seat_owners import is_blind_to
from moothall.domain.texts import clean

SHOWN_CHARS = 2000
_REST_SECONDS = 0.2


class SeatFeed:
    def __init__(self, store: Store, poller: LogPoller, words: LiveWords) -> None:
        self._store = store
        self._poller = poller
        self._words = words

    def watch(self, query: WatchSeats, caller: Caller) -> AskedSeats:
        """An unknown debate is refused at once."""
        return self._follow(current(self._store, query.id).stream, caller)

    async def _follow(self, stream: str, caller: Caller) -> AskedSeats:
        last = None
        with self._words.following(stream) as news:
            async with aclosing(self._poller.changes(stream, news)) as changes:
                async for _ in changes:
                    # The log is read after the words, so an erasure that preceded them is seen.
                    written = self._words.of(stream)
                    seats = await asyncio.to_thread(self._look, stream, written, caller)
                    if seats != last:
                        yield (last := seats)
                    await asyncio.sleep(_REST_SECONDS)

    def _look(
        self, stream: str, written: Mapping[CallKey, Written], caller: Caller
    ) -> tuple[AskedSeat, ...]:
        return tuple(_asked(current(self._store, stream), written, caller))


def _asked(
    debate: Debate, written: Mapping[CallKey, Written], caller: Caller
) -> Iterator[AskedSeat]:
    due = due_models(debate) if debate.status is Status.ACTIVE else {}
    for (step, seat), model in due.items():
        called = next(e for e in reversed(debate.history) if _calls_on(seat, e))
        blind = not caller.local and is_blind_to(debate, caller.actor.name, step)
        so_far = written.get(CallKey(debate.stream, step, seat))
        yield AskedSeat(
            seat=seat,
            model=model.name,
            step=step,
            since=datetime.fromisoformat(called.at),
            words="" if blind or not so_far else _words(debate, seat, so_far),
            setback=None if blind else _last_fault(debate, seat, called.seq),
        )


def _calls_on(seat: str, envelope: Envelope[events.Event]) -> bool:
    event = envelope.event
    if isinstance(event, events.SeatReassigned):
        return event.holder.seat == seat
    return isinstance(event, events.RoleHandedOff | events.RunStarted | events.DebateOpened)


def _words(debate: Debate, seat: str, written: Written) -> str:
    """Nothing once the attempt has failed or been replaced, or may be quoting an erased text."""
    later = debate.history[written.after :]
    if _last_fault(debate, seat, written.after) or any(
        _calls_on(seat, each) or isinstance(each.event, events.TextsRedacted) for each in later
    ):
        return ""
    words = clean(words_so_far(written.text))
    return words if len(words) <= SHOWN_CHARS else "\u2026" + words[1 - SHOWN_CHARS :]


def _last_fault(debate: Debate, seat: str, after: int) -> Fault | None:
    later = (envelope.event for envelope in reversed(debate.history[after:]))
    failures = (event for event in later if isinstance(event, events.AttemptFailed))
    return next((failure.fault for failure in failures if failure.seat == seat), None)
