"""What an import found in another program's record, and what that record claims."""

from moothall.domain.values import Value


class Findings(Value):
    """The source's own hashes, recomputed. Lists hold the indexes of turns."""

    matched: int = 0
    """How many turns have the hash that the source gives them."""
    altered: tuple[int, ...] = ()
    unlinked: tuple[int, ...] = ()
    """Turns that do not name the hash of the one before."""
    unchecked: tuple[int, ...] = ()
    """Turns that the source had erased, or gave no hash."""

    @property
    def intact(self) -> bool:
        return not (self.altered or self.unlinked)


class Timing(Value):
    """When the source says a call ended, and how long it took."""

    at: str
    latency_ms: int


class Consensus(Value):
    """How the source says its vote went. It kept no ballots, so this is never counted."""

    consensus_reached: bool
    wind_approved: bool | None = None
    wall_approved: bool | None = None
    refinement_count: int = 0
    max_refinements_reached: bool = False
