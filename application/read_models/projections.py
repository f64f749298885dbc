"""Building the inline read models from the log. After that, `unit_of_work.save` keeps them."""

from abc import abstractmethod
from collections.abc import Sequence

from eventsourcing.persistence import Notification

from moothall.application.ports.store import Snapshot, Transaction
from moothall.application.projections.projection import Projection, skipping_damage
from moothall.application.read_models.agents import agent_row
from moothall.application.read_models.debate_rows import debate_rows
from moothall.application.read_models.loading import load_stream, reader
from moothall.application.read_models.search_entry import search_row
from moothall.domain.agent import fold_agent
from moothall.domain.events import DebateConcluded, DebateOpened
from moothall.domain.events.agent import AgentRegistered


class StreamProjection(Projection):
    """One notification stands for its whole stream, whose rows are replaced."""

    inline, batch = True, 10

    def apply(self, tx: Transaction, notifications: Sequence[Notification]) -> None:
        for notification in notifications:
            with skipping_damage(self, stream := str(notification.originator_id)):
                self.replace(tx, stream)

    @abstractmethod
    def replace(self, tx: Transaction, stream: str) -> None: ...

    def clear(self, tx: Transaction) -> bool:
        return False

    def is_sound(self, snapshot: Snapshot, position: int) -> bool:
        """`verify` compares these rows stream by stream, in order to say where the damage is."""
        return True


class _Debates(StreamProjection):
    name, description = "debates", "debates"
    version = 4
    topics = (DebateOpened.type,)

    def replace(self, tx: Transaction, stream: str) -> None:
        debate = load_stream(tx, stream)
        name = debate.opened.id.commitment
        tx.replace_rows(debate_rows(debate, debate.history, tx.texts(stream, [name]).get(name)))


class _Agents(StreamProjection):
    name, description = "agents", "agents"
    topics = (AgentRegistered.type,)

    def replace(self, tx: Transaction, stream: str) -> None:
        tx.project_agent(agent_row(fold_agent(tx.history(stream))))


class _Search(StreamProjection):
    name, description = "search", "search index"
    version = 2
    topics = (DebateConcluded.type,)

    def replace(self, tx: Transaction, stream: str) -> None:
        if row := search_row(load_stream(tx, stream), reader(tx, stream)):
            tx.index(row)

    def clear(self, tx: Transaction) -> bool:
        return tx.clear_index()

    def is_sound(self, snapshot: Snapshot, position: int) -> bool:
        return snapshot.search.is_sound()


DEBATES, AGENTS, SEARCH = _Debates(), _Agents(), _Search()
