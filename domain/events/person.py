"""What can happen to a person who signs in. Its stored form: docs/reference/format.md."""

from moothall.domain.events.debate import Event
from moothall.domain.texts import TextRef


class PersonDescribed(Event):
    """What the sign-in provider said of someone, the first time and whenever that changes."""

    type = "person.described"

    person: str
    account: TextRef
    """The provider and its own id for them, by which they are known again."""
    name: TextRef
    email: TextRef | None = None
    groups: TextRef | None = None
    """One to a line."""


class PersonErased(Event):
    type = "person.erased"

    person: str
    erased: tuple[str, ...]


PERSON_EVENT_TYPES: dict[str, type[Event]] = {
    event.type: event for event in (PersonDescribed, PersonErased)
}
