"""Which events of a debate are one person's own doing, and which words in them they wrote."""

from collections.abc import Callable, Iterator

from moothall.domain import events
from moothall.domain.debate.state import Debate
from moothall.domain.events.envelope import Envelope
from moothall.domain.prompts.shown_events import call_of
from moothall.domain.rules.fork import imported_until
from moothall.domain.texts import TextRef, refs_in

IsThem = Callable[[str], bool]
"""Whether the name of an actor or a seat is this person's."""


def concerns(envelope: Envelope[events.Event], is_them: IsThem) -> bool:
    """Whether the event names them as its actor, its seat or a seat's owner."""
    event = envelope.event
    named = (envelope.actor.name, getattr(event, "seat", None), getattr(event, "owner", None))
    return any(name and is_them(name) for name in named)


def deeds_of(
    debate: Debate, is_them: IsThem
) -> Iterator[tuple[Envelope[events.Event], list[TextRef]]]:
    """A fork or an import retells others' events, so its actor is not their author."""
    retold = max(debate.forked.seq - 1 if debate.forked else 0, imported_until(debate.history))
    for envelope in debate.history:
        event, actor = envelope.event, envelope.actor
        own = actor.kind != "runner" and is_them(actor.name)
        if isinstance(event, events.Contribution):
            in_their_seat = is_them(event.seat) and call_of(debate, envelope.seq) is None
            if in_their_seat or (own and envelope.seq > retold):
                yield envelope, refs_in(event)
        elif own and isinstance(event, events.DebateImported) and not debate.forked:
            yield envelope, []
        elif own and envelope.seq > retold and not _follows_by_rule(debate, event):
            yield envelope, _written(event)


def _follows_by_rule(debate: Debate, event: events.Event) -> bool:
    """Such an event has the actor of the command that led to it."""
    if isinstance(event, events.DebateConcluded):
        return not debate.protocol.by_hand
    return isinstance(event, events.RoleHandedOff) and event.by != "pick"


def _written(event: events.Event) -> list[TextRef]:
    """Templates, ids, an earlier debate's words and those of other voters are not the actor's."""
    match event:
        case events.DebateOpened(brief=brief):
            return refs_in(brief.model_copy(update={"follows": None}))
        case events.DebateConcluded():
            return refs_in(event.synthesis)
        case events.ContextInterjected() if event.comment_id:
            return []
        case events.SettingsChanged() | events.AnswerKeySet():
            return []
    return refs_in(event)
