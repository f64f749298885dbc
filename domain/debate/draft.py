"""The events and texts that one command has decided on, before any is stored."""

from collections.abc import Callable, Collection, Iterable

from moothall.domain import lifecycle
from moothall.domain.debate.state import Debate
from moothall.domain.events import Event
from moothall.domain.events.envelope import Envelope, seal
from moothall.domain.events.fields import Actor
from moothall.domain.texts import Bodies, Text, TextRef, clean, commit
from moothall.domain.values import MAX_TEXT_CHARS


class Draft:
    """Time, salts and stored texts are handed in, so the rules that write here stay pure."""

    def __init__(
        self,
        stream: str,
        debate: Debate | None,
        *,
        at: str,
        actor: Actor,
        new_salt: Callable[[], bytes],
        read_stored: Callable[[Collection[str]], Bodies],
    ) -> None:
        self.stream = stream
        self.events: list[Envelope[Event]] = []
        self.texts: list[Text] = []
        self._debate = debate.copy() if debate else None
        self._at = at
        self.actor = actor
        self._new_salt = new_salt
        self._read_stored = read_stored
        self._bodies: dict[str, str] = {}

    @property
    def debate(self) -> Debate:
        """The debate with the drafted events applied."""
        assert self._debate is not None, "the opening comes first"
        return self._debate

    def record(self, event: Event) -> None:
        """Add an event, if the lifecycle allows it."""
        debate = self._debate
        if debate:
            lifecycle.require(debate.status, event.lifecycle_trigger())
        seq, prev = (debate.version + 1, debate.head) if debate else (1, None)
        envelope = seal(
            event, stream=self.stream, seq=seq, at=self._at, actor=self.actor, prev=prev
        )
        self.events.append(envelope)
        if debate:
            debate.apply(envelope)
        else:
            self._debate = Debate.begin(envelope)

    def keep(self, body: str, source: TextRef | None = None, *, whole: bool = False) -> TextRef:
        """Add a text. An extract of `source` is erased with it; an exact copy reuses `source`."""
        body = clean(body if whole else body[:MAX_TEXT_CHARS])
        if source and self._bodies.get(source.commitment) == body:
            return source
        salt = self._new_salt()
        text = Text(commit(salt, body), salt, body)
        self.texts.append(text)
        self._bodies[text.commitment] = body
        return TextRef(commitment=text.commitment, source=source.family if source else None)

    def read(self, refs: Iterable[TextRef]) -> Bodies:
        if unread := {ref.commitment for ref in refs} - self._bodies.keys():
            self._bodies.update(self._read_stored(unread))
        return self._bodies
