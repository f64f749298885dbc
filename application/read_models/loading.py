"""Loading a debate and its texts from the store."""

from moothall.application.ports.store import Snapshot, Store
from moothall.domain.debate.state import Debate, fold
from moothall.domain.errors import Damaged, NotFound
from moothall.domain.texts import Bodies, Reader


def unknown_debate(debate_id: str) -> NotFound:
    return NotFound(f"There is no debate with the id '{debate_id}'.")


def load(snapshot: Snapshot, debate_id: str) -> Debate:
    if debate := snapshot.load(debate_id):
        return debate
    raise unknown_debate(debate_id)


def load_afresh(snapshot: Snapshot, debate_id: str) -> Debate:
    """For an audit, which must read the stored bytes and never a cache."""
    if stream := snapshot.find(debate_id):
        return load_stream(snapshot, stream)
    raise unknown_debate(debate_id)


def current(store: Store, debate_id: str) -> Debate:
    with store.reading() as snapshot:
        return load(snapshot, debate_id)


def reader(snapshot: Snapshot, stream: str) -> Reader:
    return lambda refs: snapshot.texts(stream, {ref.commitment for ref in refs})


def id_of(snapshot: Snapshot, debate: Debate) -> str:
    """The readable id, or the UUID once that is erased."""
    name = debate.opened.id.commitment
    return snapshot.texts(debate.stream, [name]).get(name, debate.stream)


def intact_texts(snapshot: Snapshot, debate: Debate) -> Bodies:
    """Every text, checked first: an altered one must not be vouched for or salted afresh."""
    texts = snapshot.stored(debate.stream).texts
    if not all(text.is_intact() for text in texts):
        raise Damaged("A text of the debate was altered; run `moothall verify`.")
    return {text.commitment: text.body for text in texts}


def load_stream(snapshot: Snapshot, stream: str) -> Debate:
    """Load by UUID alone, so that a projection can be built while the read models are not."""
    if debate := fold(None, snapshot.history(stream)):
        return debate
    raise unknown_debate(stream)
