"""Large stores of closed debates, filled once and kept in `.bench/` for later runs."""

import multiprocessing
import random
import shutil
import uuid
from contextlib import closing
from itertools import islice
from pathlib import Path

from moothall.adapters.store.sqlite.store import SqliteStore
from moothall.application import unit_of_work
from moothall.application.messages.checkpoints import MakeCheckpoint
from moothall.domain.debate.seats import Seating
from moothall.domain.events.fields import CallSettings, Limits
from moothall.domain.protocols.wind_wall_door import FIXED
from moothall.domain.rules import manual_turns, open_debate
from moothall.domain.values import DEFAULT_WORKSPACE
from support.desk import ACTOR, Desk

CACHE = Path(__file__).parents[2] / ".bench"
TURNS, EVENTS_A_DEBATE, BATCH = 12, 27, 1000
WORDS = [f"word{number}" for number in range(5000)]


def cached(name, fill, size):
    """A folder that `fill(folder, size)` has filled, in a process whose memory is not ours."""
    folder = CACHE / f"{name}-{size}"
    if not folder.exists():
        print(f"Filling {folder}; later runs reuse it.", flush=True)
        unfinished = folder.with_suffix(".unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        filler = multiprocessing.Process(target=fill, args=(unfinished, size))
        filler.start()
        filler.join()
        assert filler.exitcode == 0
        unfinished.rename(folder)
    return folder


def home_with(events):
    """A home whose log has at least so many events, all of them under a checkpoint."""
    return cached("events", _fill_with_events, events)


def ids_in(events):
    return [f"d{number}" for number in range(-(-events // EVENTS_A_DEBATE))]


def add_debates(home, debates):
    """Many to a transaction, or a million events would take half a million commits."""
    with closing(SqliteStore(home / "moothall.db")) as store:
        while batch := list(islice(debates, BATCH)):
            with store.writing() as tx:
                tx.connection.exec_driver_sql("PRAGMA cache_size=-500000")  # 500 MB
                for debate in batch:
                    _add_debate(tx, *debate)


def _fill_with_events(home, events):
    rng = random.Random(1)

    def words(count):
        return " ".join(rng.choices(WORDS, k=count))

    ids = ids_in(events)
    add_debates(home, ((id_, words(8), map(words, [40] * TURNS), words(30)) for id_ in ids))
    with Desk(home) as desk:
        desk.services.checkpoints.checkpoint(MakeCheckpoint())


def _add_debate(tx, debate_id, topic, speeches, synthesis, workspace=DEFAULT_WORKSPACE):
    draft = unit_of_work.begin(tx, str(uuid.uuid4()), None, ACTOR)
    open_debate.open_debate(
        draft,
        debate_id=debate_id,
        question=open_debate.Question(topic, (), (), (), (), None, None, None, None, None),
        protocol=FIXED,
        seating=Seating(),
        limits=Limits(),
        prices=(),
        settings=CallSettings(),
        strict_cognition=False,
        marks=(),
        seed="00",
        workspace=workspace,
    )
    for turn, speech in enumerate(speeches):
        manual_turns.submit_turn(draft, FIXED.seats[turn % 3].name, speech)
    manual_turns.close(draft, synthesis)
    unit_of_work.save(tx, draft, debate_id)
