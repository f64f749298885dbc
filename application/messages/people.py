"""What an administrator can ask about a person: list, sign out, export, erase."""

from typing import Annotated, Any

from pydantic import Field

from moothall.application.messages.erasure import HeldBack, Match, Swept
from moothall.application.messages.fields import Name, Text
from moothall.application.messages.requests import Command, StoreQuery
from moothall.domain.scopes import Scope
from moothall.domain.values import Value

Who = Annotated[
    Name,
    Field(
        repr=False,
        description="The name, e-mail or id of someone who signed in; or any other person's name.",
    ),
]
Aliases = Annotated[
    tuple[Name, ...],
    Field(max_length=32, repr=False, description="Their other names: a key's, a seat's, a login."),
]


class ListPeople(StoreQuery["PeopleList"]):
    """Those who have signed in, and have not been erased."""

    needs = Scope.ADMIN


class EndSessions(Command["SessionsEnded"]):
    """Sign a person out everywhere, so that their groups are read anew if they come back."""

    name: Who


class ExportPerson(StoreQuery["PersonRecord"]):
    """All that a person wrote or did, and every text that mentions them."""

    needs = Scope.ADMIN

    name: Who
    also: Aliases = ()


class ErasePerson(Command["PersonErasure"]):
    """Erase all that `ExportPerson` finds. The names are never stored, and a repeat is safe."""

    name: Who
    also: Aliases = ()
    erase: bool = Field(False, strict=True, description="Otherwise nothing is changed.")
    reason: Text | None = None


class PersonView(Value):
    id: str
    name: str
    email: str | None
    account: str = Field(description="The sign-in provider, and its own id for them.")
    groups: list[str] = Field(description="As of their last sign-in.")
    since: str
    access: dict[str, Scope] = Field(description="By workspace; `all` is the whole store.")


class PeopleList(Value):
    people: list[PersonView]


class SessionsEnded(Value):
    name: str
    sessions: int


class Deed(Value):
    at: str
    id: str | None = Field(description="The debate's; null for a change to keys, agents or access.")
    stream: str
    seq: int
    type: str
    data: dict[str, Any]
    wrote: list[str] = Field(description="Their own words in it, unless erased.")


class Mention(Match):
    text: str


class PersonRecord(Value):
    person: PersonView | None = Field(description="Null unless they have signed in.")
    names: list[str] = Field(description="What was looked for.")
    deeds: list[Deed]
    mentions: list[Mention] = Field(description="Whole texts, which may be about others too.")
    unreadable: list[str]


class PersonErasure(Value):
    erased: bool = Field(description="Otherwise this says what would happen.")
    texts: list[Match] = Field(description="What they wrote and what mentions them, unless held.")
    profile: bool = Field(description="Their name, e-mail, account and groups go too.")
    held: list[HeldBack]
    stays: list[str] = Field(description="All else that is not erased, and why.")
    swept: Swept | None
