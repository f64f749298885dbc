"""The keys, workspaces and people. Each is read from its own events, and never a read model."""

from collections.abc import Iterable, Iterator

from moothall.application.messages.people import PersonView
from moothall.application.ports.rows import Within
from moothall.application.ports.store import Snapshot
from moothall.domain.agent import name_key
from moothall.domain.api_keys import KEYS_STREAM, Keys, fold_keys
from moothall.domain.errors import Damaged, InvalidInput, NotFound
from moothall.domain.people import PEOPLE_STREAM, People, Person, fold_people, is_person_id
from moothall.domain.texts import commitments_in
from moothall.domain.workspaces import WORKSPACES_STREAM, Workspaces, fold_workspaces


def keys_in(snapshot: Snapshot) -> Keys:
    return snapshot.folded(KEYS_STREAM, fold_keys)


def workspaces_in(snapshot: Snapshot) -> Workspaces:
    return snapshot.folded(WORKSPACES_STREAM, fold_workspaces)


def people_in(snapshot: Snapshot) -> People:
    return snapshot.folded(PEOPLE_STREAM, fold_people)


def is_within(workspace: str | None, within: Within) -> bool:
    """What belongs to no workspace is shared by all."""
    return workspace is None or within is None or workspace in within


def shown_name(snapshot: Snapshot, actor: str) -> str:
    """A person's name in place of their opaque id, until it is erased."""
    person = people_in(snapshot).get(actor) if is_person_id(actor) else None
    if person is None:
        return actor
    name = person.described.name.commitment
    return snapshot.texts(PEOPLE_STREAM, [name]).get(name, actor)


def person_views(
    snapshot: Snapshot, people: Iterable[Person] | None = None
) -> Iterator[PersonView]:
    """Of these, or by default of everyone. Those who were erased are left out."""
    chosen = people_in(snapshot).values() if people is None else people
    present, workspaces = [each for each in chosen if not each.erased], workspaces_in(snapshot)
    wanted = commitments_in([each.described for each in present])
    if len(words := snapshot.texts(PEOPLE_STREAM, wanted)) < len(wanted):
        raise Damaged("A text about a person is missing; run `moothall verify`.")
    for person in present:
        said = person.described
        groups = words[said.groups.commitment].split("\n") if said.groups else []
        yield PersonView(
            id=person.id,
            name=words[said.name.commitment],
            email=said.email and words[said.email.commitment],
            account=words[said.account.commitment],
            groups=groups,
            since=person.since,
            access=workspaces.of_person(person.id, groups),
        )


def person_called(people: Iterable[PersonView], name: str) -> PersonView | None:
    """By id, name or e-mail, in any letter case. Raises InvalidInput if that fits several."""
    found = [
        person
        for person in people
        if name_key(name) in (person.id, name_key(person.name), name_key(person.email or ""))
    ]
    if len(found) > 1:
        whom = ", ".join(f"{each.id} ({each.email or 'no e-mail'})" for each in found)
        raise InvalidInput(f"Several people go by that name; give the id of one: {whom}.")
    return found[0] if found else None


def existing_person(snapshot: Snapshot, name: str) -> PersonView:
    if person := person_called(person_views(snapshot), name):
        return person
    raise NotFound(f"Nobody called '{name}' has signed in yet.")
