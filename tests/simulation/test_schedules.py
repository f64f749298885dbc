from collections import Counter
from functools import partial

import pytest

from simulation.callers import Callers
from simulation.openings import SHAPES
from simulation.world import FAULTS, simulate

BATCH = 60


@pytest.mark.parametrize("first", range(0, 4 * BATCH, BATCH))
def test_every_promise_holds_under_faults(first):
    seen = sum((simulate(seed).seen for seed in range(first, first + BATCH)), Counter())
    assert [fault for fault in FAULTS if not seen[fault]] == []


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


def test_a_run_that_the_store_kept_from_starting_is_taken_up():
    assert simulate(7, shape="speed", rates={"store: read fails": 0.1}, requests=()).seen[
        "store: read fails"
    ]


def test_a_seat_that_changes_model_during_a_call_still_replays():
    focus = {"rates": {"model: fails": 0.5}, "requests": (Callers.retry,)}
    assert simulate(53, shape="round-robin, moderated", **focus).seen["request: RetryTurn"]
