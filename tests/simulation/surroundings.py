"""Giving the application a schedule's clock and randomness in place of the machine's."""

import random
import secrets
import sys
import time
import uuid
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from importlib import import_module
from types import SimpleNamespace
from unittest.mock import patch

from sqlalchemy import create_engine

from moothall.adapters.store.postgres import scrubbing as vacuuming
from moothall.adapters.store.sqlite import scrubbing, store

EPOCH = datetime(2030, 1, 1, tzinfo=UTC)
_DIALECTS, _COMPILED = {}, {}


def _engine_sharing_compiled_sql(*arguments, **options):
    """Compiling it anew for each start would be a third of a schedule's cost. It holds no data."""
    engine = create_engine(*arguments, **options, execution_options={"compiled_cache": _COMPILED})
    engine.dialect = _DIALECTS.setdefault(engine.name, engine.dialect)
    return engine


@contextmanager
def simulated(scheduler, rng):
    class VirtualDatetime(datetime):
        @classmethod
        def now(cls, tz):
            scheduler.now += 1e-6  # no two commands share a time
            return EPOCH + timedelta(seconds=scheduler.now)

    def clock():
        return scheduler.now

    stand_ins = {
        "time": (time, SimpleNamespace(monotonic=clock, perf_counter=clock)),
        "datetime": (datetime, VirtualDatetime),
        "random": (random, rng),
        "uuid": (
            uuid,
            SimpleNamespace(uuid4=lambda: uuid.UUID(bytes=rng.randbytes(16), version=4)),
        ),
        "secrets": (
            secrets,
            SimpleNamespace(token_bytes=rng.randbytes, token_hex=lambda n: rng.randbytes(n).hex()),
        ),
    }
    import_module("moothall.application.app")  # or a process's first schedule would find none
    modules = [m for name, m in sys.modules.items() if name.startswith("moothall.application.")]
    with ExitStack() as patches:
        for module in modules:
            for name, (real, stand_in) in stand_ins.items():
                if vars(module).get(name) is real:
                    patches.enter_context(patch.object(module, name, stand_in))
        patches.enter_context(patch.object(store, "create_engine", _engine_sharing_compiled_sql))
        # Whoever is in SQLite's way cannot move while it waits, so waiting would be in vain.
        patches.enter_context(patch.object(store, "BUSY_SECONDS", 0))
        patches.enter_context(patch.object(scrubbing, "WAIT_SECONDS", 0))
        patches.enter_context(patch.object(vacuuming, "_WAIT_SECONDS", 0))
        yield
