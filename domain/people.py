"""The people who have signed in. Events know each by an opaque id, and all else is a text."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from moothall.domain.errors import Damaged
from moothall.domain.events import Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.person import PersonDescribed, PersonErased
from moothall.domain.texts import commitments_in

PEOPLE_STREAM = "00000000-0000-4000-8000-000000000003"
ID_BYTES = 8

_PREFIX = "person-"
_ID = re.compile(f"{_PREFIX}[0-9a-f]{{{2 * ID_BYTES}}}")


@dataclass(frozen=True)
class Person:
    described: PersonDescribed
    since: str
    texts: tuple[str, ...]
    """The commitments of all that was ever recorded about them."""
    erased: bool = False

    @property
    def id(self) -> str:
        return self.described.person


People = Mapping[str, Person]


def person_id(random: bytes) -> str:
    return _PREFIX + random.hex()


def is_person_id(name: str) -> bool:
    return _ID.fullmatch(name) is not None


def fold_people(history: Iterable[Envelope[Event]]) -> People:
    people: dict[str, Person] = {}
    for envelope in history:
        match event := envelope.event:
            case PersonDescribed(person=known_as):
                before = people.get(known_as) or Person(event, envelope.at, ())
                texts = (*before.texts, *commitments_in(event))
                people[known_as] = replace(before, described=event, texts=texts)
            case PersonErased(person=known_as) if known_as in people:
                people[known_as] = replace(people[known_as], erased=True)
            case _:
                raise Damaged("The people's events are out of order; run `moothall verify`.")
    return people
