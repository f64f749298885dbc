"""One schedule: a storm of faults and requests, then a calm in which every debate must end."""

import asyncio
import random
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from moothall.application.messages.audit import Replay, Verify
from moothall.application.messages.caller import Caller
from moothall.application.messages.retention import ListHolds
from simulation import models
from simulation.callers import Callers
from simulation.databases import Postgres, Sqlite
from simulation.openings import AUTOMATIC, SHAPES
from simulation.process import Process
from simulation.scheduler import Loop, Scheduler
from simulation.surroundings import simulated
from simulation.witness import Witness
from support.desk import ACTOR

_RATES = {
    **dict.fromkeys(models.FAULTS, (0.1, 0.35)),
    "death: before a commit": (0.02, 0.06),
    "death: after a commit": (0.02, 0.06),
    "death: before a scrub": (0.1, 0.4),
    "store: commit fails": (0.02, 0.1),
    "store: read fails": (0.005, 0.03),
}
"""A schedule leaves each out, or gives it one of these chances at every opportunity."""
_REQUESTS = {
    Callers.speak: 3,
    Callers.pick: 1,
    Callers.close: 0.5,
    Callers.interject: 2,
    Callers.retry: 3,
    Callers.resume: 3,
    Callers.reseat: 1,
    Callers.fork: 1.5,
    Callers.stop_a_run: 1,
    Callers.force_close: 0.8,
    Callers.delete: 0.1,
    Callers.redact_an_event: 2.5,
    Callers.redact_a_section: 0.8,
    Callers.redact_matching: 0.6,
    Callers.hold: 0.6,
    Callers.release: 0.6,
    Callers.run_retention: 0.4,
    Callers.follow_up: 0.4,
}
_LATER_REQUESTS = {
    Callers.hold: 2,
    Callers.hold_against_an_expiry: 5,
    Callers.release: 2,
    Callers.run_retention: 2,
    Callers.follow_up: 1.5,
    Callers.fork: 0.4,
    Callers.force_close: 0.4,
    Callers.delete: 0.3,
    Callers.redact_an_event: 0.8,
    Callers.redact_a_section: 0.5,
    Callers.redact_matching: 0.5,
}
"""Under a retention policy a second storm follows, while the ended debates fall due."""
_UPSETS = ("death: while idle or calling", "stop: drain", "stop: Ctrl-C", "store: a long reader")
FAULTS = (*_RATES, *_UPSETS)

_PATIENCE_SECONDS = 120
_MEMORY = Path("/dev/shm")


class Broken(AssertionError):
    """Names the seed, the invariant and what was seen."""


@dataclass(frozen=True)
class Focus:
    """Whatever is given here, the seed does not choose."""

    shape: str | None = None
    rates: dict | None = None
    requests: tuple | None = None
    """Methods of `Callers`. With none, there is no storm."""
    later_requests: tuple | None = None
    """Those of the second storm, which a schedule that names its `requests` has only with these."""
    strike: tuple | None = None
    """A fault, and the number of the commit at which it strikes."""


def simulate(seed, cluster=None, **focus):
    """Gives the world as it ended, or raises Broken. With a `cluster`, it runs on PostgreSQL."""
    with TemporaryDirectory(dir=_MEMORY if _MEMORY.is_dir() else None) as folder:
        home = Path(folder)
        with closing(Postgres(cluster) if cluster else Sqlite(home)) as database:
            world = World(seed, home, database, Focus(**focus))
            with simulated(world.scheduler, world.rng), closing(world):
                world.run()
        return world


class World:
    def __init__(self, seed, home, database, focus):
        self.seed, self.home, self.database, self._focus = seed, home, database, focus
        self.rng = rng = random.Random(seed)
        self.scheduler = Scheduler(rng)
        self.witness = Witness(self)
        self.seen = Counter()
        self.commits = 0
        self.concurrency = rng.choice([2, 8])
        self._shape = focus.shape or rng.choice([*SHAPES, *AUTOMATIC])
        chosen = {name: rng.choice(rates) for name, rates in _RATES.items() if rng.random() < 0.4}
        self._rates = chosen if focus.rates is None else focus.rates
        self._broken = None
        self._loop = Loop(self.scheduler, lambda e: self.broke("no crash", repr(e), e))
        self._callers = Callers(self)
        self._processes = []

    def strikes(self, fault):
        struck = self.rng.random() < self._rates.get(fault, 0)
        struck |= (fault, self.commits) == self._focus.strike
        self.seen[fault] += struck
        return struck

    def broke(self, invariant, problem, cause=None):
        """Noted and not raised, since the product might catch it."""
        if not self._broken:
            self._broken = Broken(f"seed {self.seed}: {invariant}: {problem}")
            self._broken.__cause__ = cause

    async def any_process(self):
        while True:
            if serving := [process for process in self._processes if process.serving]:
                return self.rng.choice(serving)
            await asyncio.sleep(0.05)

    def run(self):
        self._processes += [Process(self) for _ in range(self.rng.choice([1, 1, 2]))]
        self.seen[f"protocol: {self._shape}"] += 1
        self.seen[f"processes: {len(self._processes)}"] += 1
        rates, focus = self._rates, self._focus
        expiring = focus.later_requests or (focus.requests is None and self.rng.random() < 0.35)
        erase_after = self.rng.choice([1, 2]) if expiring else None
        self._weather(self._storm(erase_after))
        if erase_after:
            self._rates = rates
            self._weather(self._later_storm())
        self._audit()

    def _weather(self, storm):
        self._until_quiet(storm)
        self._rates = {}
        while unfinished := self._unfinished():
            self._until_quiet(self._help_on(unfinished))

    def close(self):
        self._loop.unwind()
        for process in self._processes:
            process.bury()

    def _until_quiet(self, work):
        self._loop.create_task(work)
        while not self._broken and self.scheduler.step():
            for place, process in enumerate(self._processes):
                if not process.alive:
                    process.bury()
                    self._processes[place] = Process(self, delay=self.rng.uniform(0, 0.3))
            if self.scheduler.now > _PATIENCE_SECONDS:
                self.broke("can end", "the service never came to rest")
        if self._broken:
            raise self._broken

    async def _storm(self, erase_after):
        rng = self.rng
        if erase_after:
            await self._callers.set_policy(erase_after)
        await self._callers.open(self._shape)
        # A few kinds to a schedule, so that each often meets itself and the others.
        kinds = rng.sample(list(_REQUESTS), k=rng.choice([3, 6, len(_REQUESTS)]))
        kinds = self._focus.requests or kinds
        async with asyncio.TaskGroup() as under_way:
            for _ in range(0 if self._focus.requests == () else rng.randint(2, 10)):
                await asyncio.sleep(rng.choice([0.02, 0.3, 0.5]) * rng.random())
                if not (unfinished := self._unfinished()) and rng.random() < 0.5:
                    break
                stream = rng.choice([*unfinished, *unfinished, *self.witness.streams])
                (request,) = rng.choices(kinds, [_REQUESTS[kind] for kind in kinds])
                under_way.create_task(request(self._callers, stream))
                if rng.random() < 0.4:
                    under_way.create_task(self._callers.speak(stream))
                if rng.random() < 0.15:
                    under_way.create_task(self._upset(rng.choice(_UPSETS)))
            await asyncio.sleep(0.5)
            self._rates = {}

    async def _later_storm(self):
        rng = self.rng
        kinds = self._focus.later_requests or list(_LATER_REQUESTS)
        async with asyncio.TaskGroup() as under_way:
            for request in rng.choices(kinds, [_LATER_REQUESTS[kind] for kind in kinds], k=10):
                await asyncio.sleep(rng.choice([0.02, 0.5, 1]) * rng.random())
                stream = rng.choice(list(self.witness.streams))
                under_way.create_task(request(self._callers, stream))
                if rng.random() < 0.1:
                    under_way.create_task(self._upset(rng.choice(_UPSETS)))
            await asyncio.sleep(0.5)
            self._rates = {}

    async def _upset(self, upset):
        process = await self.any_process()
        self.seen[upset] += 1
        match upset:
            case "death: while idle or calling":
                process.kill()
            case "stop: drain":
                process.stop(drain_seconds=self.rng.choice([0, 0.2, 2]))
            case "stop: Ctrl-C":
                process.stop()
            case "store: a long reader":
                with self.database.long_reader():
                    await asyncio.sleep(self.rng.uniform(0.5, 2))

    def _unfinished(self):
        states = {stream: self.witness.state(stream) for stream in self.witness.streams}
        return {s: state for s, state in states.items() if state[0] in ("active", "paused")}

    async def _help_on(self, unfinished):
        """Do only what people must. Nothing is under way, so a model that is due was forgotten."""
        for stream, (status, state) in unfinished.items():
            events = self.witness.streams[stream].events
            length = len(events)
            if status == "paused":
                await self._callers.resume(stream)
            elif state.get("next") and state["next"]["by_model"]:
                self.broke("can end", "a model is due, and no process is asking it")
            elif not events[0]["data"]["protocol"]["by_hand"] or (
                state.get("next") and state["turn_count"] < 3
            ):
                await self._callers.speak(stream)
            else:
                await self._callers.close(stream)
            if len(events) == length:
                self.broke("can end", f"it is {status}, and stuck at {state.get('next')}")

    def _audit(self):
        """By a new process if erasure is still owed, which its start must finish."""
        for process in self._processes if self.witness.owed() else ():
            process.kill()
        self._until_quiet(self._verify_and_replay())
        for stream in self.witness.streams.values():
            self.seen[f"ending: {self.witness.state(stream.events[0]['stream'])[0]}"] += 1
            self.seen.update(filter(None, map(_noteworthy, stream.events)))

    async def _verify_and_replay(self):
        client = (await self.any_process()).application.client(Caller(ACTOR))
        if self.witness.owed():
            self.broke("erased", "a start left a scrub owed")
        self.witness.scrubbed()
        self.witness.nothing_was_lost()
        listed = {(hold.stream, hold.seq) for hold in client.query(ListHolds()).holds}
        if listed != self.witness.holds.standing():
            self.broke("held", "the holds that are listed are not those that stand")
        for problem in client.query(Verify()).problems:
            self.broke("verify", str(problem))
        for stream in self.witness.streams:
            if problem := client.query(Replay(id=stream)).problem:
                self.broke("replay", f"event {problem.seq}: {problem.problem}")


def _noteworthy(event):
    data = event["data"]
    match event["type"]:
        case "attempt.failed":
            return f"recorded: {data['fault']}"
        case "debate.expired":
            return "recorded: expiry"
        case "run.paused":
            return f"recorded: pause, {data['cause']}"
        case "seat.reassigned" | "role.handed_off" if data["by"] in ("fallback", "retry"):
            return f"recorded: {data['by']}"
    return None
