"""A person's request: all that they wrote or did and every mention of them, exported or erased."""

from collections.abc import Iterator
from functools import cache, partial

from moothall.application.erasure import pending_work
from moothall.application.erasure.cleanup import Cleanup
from moothall.application.erasure.forks import Copies, unreadable
from moothall.application.erasure.lasting_names import every_event, in_words, names_holding
from moothall.application.erasure.text_search import TextSearch
from moothall.application.logging import log
from moothall.application.messages.caller import Caller
from moothall.application.messages.erasure import HeldBack
from moothall.application.messages.people import (
    Deed,
    ErasePerson,
    ExportPerson,
    Mention,
    PersonErasure,
    PersonRecord,
    PersonView,
)
from moothall.application.ports.erasure import REFRESH, SCRUB, Note
from moothall.application.ports.store import Snapshot, Store, Transaction
from moothall.application.projections.catch_up import in_batches
from moothall.application.read_models.directory import people_in, person_called, person_views
from moothall.application.read_models.loading import id_of, load
from moothall.application.read_models.view_builder import logged_fields
from moothall.application.unit_of_work import append_to
from moothall.domain.agent import name_key
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Damaged, InvalidInput
from moothall.domain.events import Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.person import PersonDescribed, PersonErased
from moothall.domain.people import PEOPLE_STREAM, is_person_id
from moothall.domain.rules.authorship import concerns, deeds_of
from moothall.domain.search.phrase import Phrase
from moothall.domain.texts import commitments_in


class PersonRequests:
    def __init__(self, store: Store, cleanup: Cleanup) -> None:
        self._store, self._cleanup = store, cleanup

    def export(self, query: ExportPerson) -> PersonRecord:
        with self._store.reading() as snapshot:
            subject = _Subject(snapshot, query)
            deeds = [_deed(each, None, []) for each in subject.other_events]
            for debate in subject.debates(snapshot):
                known_as = id_of(snapshot, debate)
                for envelope, refs in deeds_of(debate, subject.is_them):
                    words = snapshot.texts(debate.stream, wanted := commitments_in(refs))
                    wrote = dict.fromkeys(words[each] for each in wanted if each in words)
                    deeds.append(_deed(envelope, known_as, list(wrote)))
            search, mentions = TextSearch(snapshot, subject.is_mentioned_in), []
            while search.found:
                for match in search.take_next(snapshot):
                    text = snapshot.texts(match.stream, [match.commitment])[match.commitment]
                    mentions.append(Mention(**dict(match), text=text))
        return PersonRecord(
            person=subject.person,
            names=subject.names,
            deeds=sorted(deeds, key=lambda deed: (deed.at, deed.seq)),
            mentions=mentions,
            unreadable=list(subject.damaged),
        )

    def erase(self, command: ErasePerson, caller: Caller) -> PersonErasure:
        with self._store.reading() as snapshot:
            subject = _Subject(snapshot, command)
            if command.erase and not command.reason:
                raise InvalidInput("The request must give a reason in order to erase.").about(
                    "reason"
                )
            if command.reason and subject.is_mentioned_in(command.reason):
                raise InvalidInput(
                    "The reason names the person, and would put that back on record."
                )
            search = TextSearch(snapshot, subject.is_mentioned_in)
            _add_own_words(snapshot, subject, search)
            named = names_holding(snapshot, subject.is_mentioned_in, None)
            while not command.erase and search.found:
                search.take_next(snapshot)
            holds = subject.holds(snapshot, search)
        if command.erase and command.reason:
            in_batches(
                self._store, partial(search.erase_next, reason=command.reason, caller=caller)
            )
            with self._store.writing() as tx:
                if not (holds := subject.holds(tx, search)):
                    _erase_profile(tx, subject, caller)
            log.info("command", command=type(command).__name__)
        with self._store.reading() as snapshot:
            lasting = in_words(snapshot, named)
        return PersonErasure(
            erased=command.erase,
            texts=[match for match in search.matches if match.commitment not in search.kept],
            profile=subject.person is not None and not holds,
            held=list((holds | search.held).values()),
            stays=list(
                dict.fromkeys(
                    [*_what_stays(subject, bool(holds)), *lasting, *subject.damaged, *search.copies]
                )
            ),
            swept=self._cleanup.sweep_for(caller) if command.erase else None,
        )


class _Subject:
    """The person whom a request is about, and the streams in which an event names them."""

    def __init__(self, snapshot: Snapshot, request: ExportPerson | ErasePerson) -> None:
        self.person = _signed_in_as(snapshot, [request.name, *request.also])
        known = [self.person.id, *_names_on_record(snapshot, self.person.id)] if self.person else []
        self.names = list(dict.fromkeys([request.name, *request.also, *known]))
        keys = set(map(name_key, self.names))
        self.is_them = cache(lambda name: name_key(name) in keys)
        self._phrases = [Phrase(name, whole=True) for name in self.names if not is_person_id(name)]
        self.damaged: dict[str, None] = {}
        self.other_events: list[Envelope[Event]] = []
        self.streams: dict[str, None] = {}
        is_debate = cache(lambda stream: snapshot.state(stream) is not None)
        for envelope in every_event(snapshot):
            if concerns(envelope, self.is_them):
                if is_debate(envelope.stream):
                    self.streams[envelope.stream] = None
                else:
                    self.other_events.append(envelope)

    def is_mentioned_in(self, text: str) -> bool:
        return any(phrase.is_in(text) for phrase in self._phrases)

    def debates(self, snapshot: Snapshot) -> Iterator[Debate]:
        for stream in self.streams:
            try:
                yield load(snapshot, stream)
            except Damaged:
                self.damaged[unreadable(snapshot, stream)] = None

    def holds(self, snapshot: Snapshot, search: TextSearch) -> dict[str, HeldBack]:
        """They keep the profile, since only that leads from a name to what is held."""
        if not self.person:
            return {}
        rows = map(snapshot.state, self.streams.keys() & snapshot.held())
        names = {row.stream: row.name or row.stream for row in rows if row}
        own = {stream: HeldBack(id=name, stream=stream, by=name) for stream, name in names.items()}
        return own | search.held


def _signed_in_as(snapshot: Snapshot, names: list[str]) -> PersonView | None:
    people = list(person_views(snapshot))
    first = person_called(people, names[0])
    found = {first.id: first} if first else {}
    for name in names[1:]:
        if not (first and person_called([first], name)) and (other := person_called(people, name)):
            found[other.id] = other
    if len(found) > 1:
        raise InvalidInput(
            f"Those names are of several accounts; ask for each: {', '.join(found)}."
        )
    return next(iter(found.values()), None)


def _names_on_record(snapshot: Snapshot, person: str) -> list[str]:
    """Each name and e-mail that they have ever signed in with."""
    said = [
        (event.name, event.email)
        for event in (envelope.event for envelope in snapshot.history(PEOPLE_STREAM))
        if isinstance(event, PersonDescribed) and event.person == person
    ]
    return sorted(set(snapshot.texts(PEOPLE_STREAM, commitments_in(said)).values()))


def _deed(envelope: Envelope[Event], known_as: str | None, wrote: list[str]) -> Deed:
    logged = logged_fields(envelope)
    own = {name: logged[name] for name in ("at", "seq", "type", "data")}
    return Deed(**own, id=known_as, stream=envelope.stream, wrote=wrote)


def _add_own_words(snapshot: Snapshot, subject: _Subject, search: TextSearch) -> None:
    """With the copies that forks hold, which need not mention the person."""
    for debate in subject.debates(snapshot):
        if own := commitments_in([refs for _, refs in deeds_of(debate, subject.is_them)]):
            search.found[debate.stream].update(own)
            for fork, copies in Copies(snapshot, debate, own).forks:
                search.found[fork.stream].update(commitments_in(copies))


def _erase_profile(tx: Transaction, subject: _Subject, caller: Caller) -> None:
    person = people_in(tx)[subject.person.id] if subject.person else None
    if person is None or person.erased:
        return
    append_to(tx, PEOPLE_STREAM, PersonErased(person=person.id, erased=person.texts), caller.actor)
    tx.erase(PEOPLE_STREAM, person.texts)
    tx.sessions.end_all_of(person.id)
    pending_work.add(tx, Note(PEOPLE_STREAM, SCRUB, person.id))
    for stream in subject.streams:  # their exported files show the name
        for kind in (REFRESH, SCRUB):
            pending_work.add(tx, Note(stream, kind, person.id))


def _what_stays(subject: _Subject, held: bool) -> Iterator[str]:
    if subject.streams or subject.other_events:
        under = f", under the id {subject.person.id}" if subject.person else ""
        yield f"The events of what they did and when, their votes and sign-offs included{under}."
    if held:
        yield "Their name, e-mail, account and groups, until those holds are released."
    yield "Whatever others wrote of them, or repeated of their words, without naming them."
