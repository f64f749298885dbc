"""The search read model: a function of a concluded debate and the texts that it still has."""

from moothall.application.ports.search import SearchField, SearchRow
from moothall.domain.debate.state import Debate
from moothall.domain.search.relevance import searched_texts, synthesis_of
from moothall.domain.search.words import index_words
from moothall.domain.texts import Reader


def search_row(debate: Debate, read: Reader) -> SearchRow | None:
    if debate.conclusion is None or debate.answer_key:
        return None
    texts = searched_texts(debate)
    bodies = read([ref for refs in texts.values() for ref in refs])
    return SearchRow(
        stream=debate.stream,
        seq=debate.conclusion.seq,
        status=debate.status.value,
        protocol=debate.protocol.name,
        decided_at=debate.conclusion.at,
        synthesis=" ".join(ref.commitment for ref in synthesis_of(debate)),
        fields={
            name: SearchField(
                words="\n".join(index_words(bodies.get(ref.commitment, "")) for ref in refs),
                sources=" ".join(ref.commitment for ref in refs),
            )
            for name, refs in texts.items()
        },
    )
