"""Signing in and out. A session is a row on the server, so ending it works on every node."""

import secrets

from moothall.application.access.api_keys import ANYONE, ApiKeys, caller_with, holder_of
from moothall.application.idempotency import digest_of
from moothall.application.logging import log
from moothall.application.messages.caller import REMOTE, Caller
from moothall.application.messages.people import (
    EndSessions,
    ListPeople,
    PeopleList,
    PersonView,
    SessionsEnded,
)
from moothall.application.messages.sessions import Credential, Identity, NewSession, Session
from moothall.application.ports.sessions import SessionRow
from moothall.application.ports.store import Snapshot, Store, Transaction
from moothall.application.read_models.directory import existing_person, people_in, person_views
from moothall.application.timestamps import from_now, timestamp
from moothall.application.unit_of_work import append_to, new_text
from moothall.domain.errors import Forbidden, Unauthenticated
from moothall.domain.events.fields import Actor
from moothall.domain.events.person import PersonDescribed
from moothall.domain.people import ID_BYTES, PEOPLE_STREAM, is_person_id, person_id
from moothall.domain.texts import TextRef

KEY_SECONDS = 7 * 24 * 3600
PERSON_SECONDS = 12 * 3600
"""A change at the provider, such as leaving a group, is seen only at the next sign-in."""


class Sessions:
    def __init__(self, store: Store, keys: ApiKeys) -> None:
        self._store, self._keys = store, keys
        self._unstored: dict[str, SessionRow] = {}
        """Those of a read-only store, which end with this process."""

    def authenticate(self, credential: Credential) -> Caller:
        if not isinstance(credential, Session):
            return self._keys.authenticate(credential)
        digest = digest_of(credential.token)
        with self._store.reading() as snapshot:
            if not self._keys.locks(snapshot):
                return ANYONE
            row = self._unstored.get(digest) or snapshot.sessions.find(digest)
            if row is None or row.ends_at <= timestamp():
                raise _ended()
            return (_person if is_person_id(row.holder) else holder_of)(snapshot, row.holder)

    def begin(self, proof: str | Identity, *, read_only: bool) -> NewSession:
        if isinstance(proof, Identity):
            holder, seconds = self._admit(proof), PERSON_SECONDS
        else:  # a server with no keys takes any text, which may be someone's password
            holder = "" if self._keys.authenticate(proof) is ANYONE else digest_of(proof)
            seconds = KEY_SECONDS
        token = secrets.token_urlsafe(32)
        row = SessionRow(digest_of(token), holder, from_now(seconds))
        if read_only:
            self._unstored[row.digest] = row
        else:
            with self._store.writing() as tx:
                tx.sessions.forget_ended(timestamp())
                tx.sessions.add(row)
        return NewSession(token, seconds)

    def end(self, session: Session) -> None:
        digest = digest_of(session.token)
        with self._store.reading() as snapshot:  # anyone can ask, so a guess takes no write lock
            stored = snapshot.sessions.find(digest)
        self._unstored.pop(digest, None)
        if stored:
            with self._store.writing() as tx:
                tx.sessions.end(digest)

    def end_all(self, command: EndSessions, _: Caller) -> SessionsEnded:
        with self._store.writing() as tx:
            person = existing_person(tx, command.name)
            tx.sessions.forget_ended(timestamp())
            return SessionsEnded(name=person.name, sessions=tx.sessions.end_all_of(person.id))

    def people(self, _: ListPeople) -> PeopleList:
        with self._store.reading() as snapshot:
            return PeopleList(people=list(person_views(snapshot)))

    def _admit(self, identity: Identity) -> str:
        """Someone with no access is recorded too, so that an admin can then grant it by name."""
        with self._store.writing() as tx:
            person = _recorded(tx, identity)
        if not person.access:
            raise Forbidden(
                "You signed in, but neither you nor your groups have access to a workspace yet. "
                "Ask an administrator to grant it, and then sign in again."
            )
        log.info("signed_in", person=person.id)
        return person.id


def _ended() -> Unauthenticated:
    return Unauthenticated("Your session has ended. Sign in again.")


def _person(snapshot: Snapshot, known_as: str) -> Caller:
    person = people_in(snapshot).get(known_as)
    for view in person_views(snapshot, [person] if person else []):
        if view.access:
            return caller_with(view.access, _actor(known_as), view.name)
    raise _ended()


def _actor(known_as: str) -> Actor:
    return Actor(kind="person", name=known_as, via=REMOTE)


def _recorded(tx: Transaction, identity: Identity) -> PersonView:
    """The person with this account. An event is written if they are new, or have changed."""
    groups = sorted({group for group in identity.groups if "\n" not in group})
    said = {
        "account": f"{identity.issuer} {identity.subject}",
        "name": identity.name or identity.email or identity.subject,
        "email": identity.email,
        "groups": "\n".join(groups),
    }
    known = next((each for each in person_views(tx) if each.account == said["account"]), None)
    if known and (known.name, known.email, known.groups) == (said["name"], said["email"], groups):
        return known
    known_as = known.id if known else person_id(secrets.token_bytes(ID_BYTES))
    texts = {field: new_text(words) for field, words in said.items() if words}
    refs = {field: TextRef(commitment=text.commitment) for field, text in texts.items()}
    described = PersonDescribed(person=known_as, **refs)
    append_to(tx, PEOPLE_STREAM, described, _actor(known_as), list(texts.values()))
    return next(person_views(tx, [people_in(tx)[known_as]]))
