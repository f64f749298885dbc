from collections import Counter
from functools import partial

import pytest

from moothall.domain.protocols.catalogue import ABOUT
from simulation.openings import AUTOMATIC, BY_HAND, SHAPES
from simulation.world import FAULTS, simulate

BATCH = 60
OVERRIDES = ("request: ForceClose", "request: Redact")
HOLDS = (
    "recorded: expiry",
    "hold: wins a race with an expiry",
    "hold: loses a race with an expiry",
)


@pytest.mark.parametrize("first", range(0, 4 * BATCH, BATCH))
def test_every_promise_holds_under_faults(first):
    seen = sum((simulate(seed).seen for seed in range(first, first + BATCH)), Counter())
    assert [fault for fault in (*FAULTS, *OVERRIDES, *HOLDS) if not seen[fault]] == []


def test_every_built_in_protocol_is_simulated():
    assert {protocol for protocol, *_ in (AUTOMATIC | BY_HAND).values()} == set(ABOUT)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_death_before_or_after_each_commit_loses_nothing(shape):
    calm = partial(simulate, 1, shape=shape, rates={}, requests=())
    for commit in range(1, calm().commits + 1):
        for death in ("death: before a commit", "death: after a commit"):
            assert calm(strike=(death, commit)).seen[death] == 1


def test_a_seed_gives_the_same_log_every_time():
    logs = [simulate(seed).witness.log for seed in (3, 4, 5, 3, 4, 5)]
    assert logs[:3] == logs[3:]
    assert logs[0] != logs[1]


def test_every_promise_holds_on_postgresql_too(postgres):
    seen = sum((simulate(seed, postgres).seen for seed in range(40)), Counter())
    assert min(seen[fault] for fault in ("death: after a commit", "store: commit fails")) > 0
