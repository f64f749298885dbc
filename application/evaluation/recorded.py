"""Finding an evaluation on record, and reading its debates one at a time."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence

from moothall.application.messages.evaluation import EvaluationSummary
from moothall.application.ports.rows import EVALUATED
from moothall.application.ports.store import Snapshot
from moothall.application.read_models.documents import State, damaged_read_model
from moothall.application.read_models.loading import load_stream, reader
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Damaged, NotFound
from moothall.domain.texts import Bodies, TextRef, refs_in


def summaries(snapshot: Snapshot) -> Iterator[tuple[EvaluationSummary, int]]:
    """Each with its number of debates, the newest first."""
    for evaluation, began_at, debates in snapshot.evaluations():
        name, state = _name_and_state(snapshot, evaluation)
        summary = EvaluationSummary(
            id=evaluation,
            name=name,
            began_at=began_at,
            protocol=state.protocol,
            seats={seat.name: seat.model for seat in state.seats},
            offline=state.offline,
        )
        yield summary, debates


def find_evaluation(snapshot: Snapshot, name: str) -> EvaluationSummary:
    for summary, _ in summaries(snapshot):
        if name in (summary.name, summary.id):
            return summary
    raise NotFound(f"There is no evaluation named '{name}'; see `moothall evals list`.")


def debates_of(snapshot: Snapshot, evaluation: str) -> Iterator[Debate]:
    """From the stored events, and past the cache, so that memory holds one debate at a time."""
    return (load_stream(snapshot, stream) for stream in snapshot.debates_in(evaluation))


def texts_of(snapshot: Snapshot, debate: Debate, refs: Iterable[TextRef]) -> Bodies:
    """Those that are not erased. Any other that is missing is damage."""
    wanted = {ref.commitment for ref in refs} - debate.erased
    bodies = snapshot.texts(debate.stream, wanted)
    if len(bodies) < len(wanted):
        raise Damaged("A text of the evaluation is missing; run `moothall verify`.")
    return bodies


def fingerprint(topic: str, options: Sequence[str], context: Sequence[str]) -> bytes:
    """By which a question is known again. It is never stored, since it would outlive an erasure."""
    return hashlib.sha256(json.dumps([topic, options, context]).encode()).digest()


def fingerprint_of(snapshot: Snapshot, debate: Debate) -> bytes | None:
    """None if a part of the question is erased."""
    brief = debate.opened.brief
    context = [document.body for document in brief.context]
    refs = refs_in([brief.topic, brief.options, context])
    if any(ref.commitment in debate.erased for ref in refs):
        return None
    words = texts_of(snapshot, debate, refs)
    return fingerprint(
        words[brief.topic.commitment],
        [words[ref.commitment] for ref in brief.options],
        [words[ref.commitment] for ref in context],
    )


def _name_and_state(snapshot: Snapshot, evaluation: str) -> tuple[str, State]:
    """Every debate holds the name, so that it outlives the erasure of any of them."""
    state = None
    for row in map(snapshot.state, snapshot.debates_in(evaluation)):
        if row and row.status == EVALUATED and (key := (state := State.read(row.doc)).answer_key):
            for name in reader(snapshot, row.stream)([key.name]).values():
                return name, state
    if state is None:
        raise damaged_read_model()
    return evaluation, state
