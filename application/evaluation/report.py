"""An evaluation's report, worked out from its debates' events each time that it is read."""

from collections.abc import Hashable, Iterator
from functools import partial
from itertools import combinations

from moothall.application.evaluation import recorded
from moothall.application.messages import evaluation as messages
from moothall.application.ports.store import Snapshot, Store
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Refused
from moothall.domain.evaluation import figures
from moothall.domain.evaluation.advice import advise
from moothall.domain.evaluation.scoring import DEBATE, VOTE, Scorecard, score
from moothall.domain.texts import ERASED, shorten

_TOPIC_CHARS = 200


class EvaluationReports:
    def __init__(self, store: Store) -> None:
        self._store = store

    def listing(self, _: messages.ListEvaluations) -> messages.EvaluationList:
        with self._store.reading() as snapshot:
            found = recorded.summaries(snapshot)
            listed = [messages.ListedEvaluation(**dict(each), debates=n) for each, n in found]
        return messages.EvaluationList(evaluations=listed)

    def report(self, query: messages.GetEvaluation) -> messages.EvaluationReport:
        lines, cards, erased = [], [], 0
        with self._store.reading() as snapshot:
            summary = recorded.find_evaluation(snapshot, query.name)
            for debate, card in _scored(snapshot, summary.id):
                if card:
                    lines.append(line := _line(snapshot, debate, card))
                    cards.append((line.question, card))
                erased += card is None
        set_ups, seats = figures.by_set_up(cards), max((c.seats for _, c in cards), default=0)
        vote, debated = set_ups.pop(VOTE, {}), set_ups.pop(DEBATE, {})
        every = {DEBATE: debated, VOTE: vote, **set_ups}
        return messages.EvaluationReport(
            **dict(summary),
            questions=len(vote),
            erased=erased,
            advice=advise({**set_ups, VOTE: vote, DEBATE: debated}),
            models={name: figures.figures_of(scores) for name, scores in set_ups.items()},
            vote=figures.figures_of(vote),
            debate=figures.figures_of(debated),
            comparisons=[figures.compare(*a, *b) for a, b in combinations(every.items(), 2)],
            changes=figures.changes_in((line.marks[VOTE], line.marks[DEBATE]) for line in lines),
            seat_changes=figures.changes_in(pair for _, card in cards for pair in card.revisions),
            vote_agreement=figures.agreement_levels(vote, seats),
            debate_agreement=figures.agreement_levels(debated, seats),
            debates=sorted(lines, key=lambda line: (line.question, line.repeat)),
        )

    def comparison(self, query: messages.CompareEvaluations) -> messages.EvaluationComparison:
        with self._store.reading() as snapshot:
            first, second = (
                recorded.find_evaluation(snapshot, name) for name in (query.first, query.second)
            )
            ours, theirs = (list(_by_wording(snapshot, each.id)) for each in (first, second))
        if not (shared := {q for q, _ in ours} & {q for q, _ in theirs}):
            raise Refused("The two evaluations have no question and answer in common.")
        one, other = (
            figures.by_set_up(pair for pair in cards if pair[0] in shared)
            for cards in (ours, theirs)
        )
        # Models that only one of them has are paired in the order of their seats.
        own = [name for name in one if name not in other], [n for n in other if n not in one]
        pairs = [*zip(*own, strict=False), *((name, name) for name in one if name in other)]
        set_ups = [
            messages.ComparedSetUp(
                first=figures.figures_of(one[a]),
                second=figures.figures_of(other[b]),
                set_up=a if a == b else f"{a} : {b}",
                comparison=figures.compare(a, one[a], b, other[b]),
            )
            for a, b in pairs
        ]
        return messages.EvaluationComparison(
            first=first, second=second, questions=len(shared), set_ups=set_ups
        )


def _scored(snapshot: Snapshot, evaluation: str) -> Iterator[tuple[Debate, Scorecard | None]]:
    """Those that have not been deleted, or taken out of it."""
    for debate in recorded.debates_of(snapshot, evaluation):
        if debate.answer_key and debate.answer_key.key and not debate.deleted:
            yield debate, score(debate, partial(recorded.texts_of, snapshot, debate))


def _by_wording(snapshot: Snapshot, evaluation: str) -> Iterator[tuple[Hashable, Scorecard]]:
    """Questions are paired by their words, since two files may hold them in different orders."""
    for debate, card in _scored(snapshot, evaluation):
        if card and (words := recorded.fingerprint_of(snapshot, debate)):
            yield (words, card.key), card


def _line(snapshot: Snapshot, debate: Debate, card: Scorecard) -> messages.ScoredDebate:
    placed, name, topic = debate.answer_key, debate.opened.id, debate.opened.brief.topic
    assert placed is not None, "it has been scored"
    words = recorded.texts_of(snapshot, debate, [name, topic])
    return messages.ScoredDebate(
        question=placed.question,
        repeat=placed.repeat,
        id=words.get(name.commitment, debate.stream),
        topic=shorten(words.get(topic.commitment, ERASED), _TOPIC_CHARS),
        key=card.key,
        answer=card.scores[DEBATE].answer,
        marks={name: each.mark for name, each in card.scores.items()},
    )
