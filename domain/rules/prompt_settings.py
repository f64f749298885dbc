"""Changing what models are given beyond the protocol: a primer, a style, briefs and arguments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from moothall.domain.debate.draft import Draft
from moothall.domain.debate.seats import named_holders
from moothall.domain.events import SettingsChanged
from moothall.domain.events.fields import Prompting, SeatPrompting
from moothall.domain.prompts.render import prompting_of
from moothall.domain.texts import TextRef


@dataclass(frozen=True)
class Instructions:
    """In plain words. None keeps what is in force, and an empty value or 0 removes it."""

    primer: str | None
    style: str | None
    recent_turns: int | None
    show_usage: bool | None
    briefs: Mapping[str, str] | None
    arguments: Mapping[str, Sequence[str]] | None


def instruct(draft: Draft, given: Instructions) -> None:
    """Record any change to the prompt settings. Arguments are tied to the seats' current models."""
    old = prompting_of(draft.debate)

    def text(words: str | None, before: TextRef | None) -> TextRef | None:
        return before if words is None else draft.keep(words) if words else None

    new = Prompting(
        primer=text(given.primer, old.primer),
        style=text(given.style, old.style),
        recent_turns=old.recent_turns if given.recent_turns is None else given.recent_turns or None,
        show_usage=old.show_usage if given.show_usage is None else given.show_usage,
        seats=_seats(draft, given, old),
    )
    if new != old:
        draft.record(SettingsChanged(settings=draft.debate.settings, prompting=new))


def _seats(draft: Draft, given: Instructions, old: Prompting) -> tuple[SeatPrompting, ...]:
    holders, keep = draft.debate.holders, cache(draft.keep)
    briefs = {seat.seat: seat.brief for seat in old.seats}
    programs = {seat.seat: (seat.model, seat.arguments) for seat in old.seats}

    def spelled(name: str) -> str:
        return next(iter(named_holders(list(holders), {name: None})))

    if given.briefs is not None:
        briefs = {spelled(name): keep(brief) for name, brief in given.briefs.items()}
    if given.arguments is not None:
        programs = {
            spelled(name): (model.name, tuple(map(keep, arguments)))
            for name, arguments in given.arguments.items()
            if (model := holders[spelled(name)]) and arguments
        }
    seats = []
    for seat in holders:
        brief, (program, arguments) = briefs.get(seat), programs.get(seat, (None, ()))
        if brief or arguments:
            seats.append(SeatPrompting(seat=seat, brief=brief, model=program, arguments=arguments))
    return tuple(seats)
