"""Event loops that share one virtual clock, and run threads' work at moments that a seed picks."""

import asyncio
import heapq
from concurrent.futures import Future
from contextvars import copy_context
from dataclasses import dataclass
from itertools import count

LONGEST_LAG = 0.08
"""Seconds that a thread may take to start its work, and again to hand over the result."""


@dataclass(slots=True)
class _Callback:
    loop: "Loop"
    function: object
    arguments: tuple
    context: object

    def cancel(self):
        self.function = None

    def run(self):
        if self.function:
            asyncio._set_running_loop(self.loop)
            try:
                self.context.run(self.function, *self.arguments)
            finally:
                asyncio._set_running_loop(None)


class Scheduler:
    def __init__(self, rng):
        self.now = 0.0
        self._rng = rng
        self._agenda = []
        self._order = count()

    def add(self, when, callback):
        heapq.heappush(self._agenda, (max(when, self.now), next(self._order), callback))
        return callback

    def lag(self):
        """Mostly brief, and now and then long enough for much else to happen first."""
        return LONGEST_LAG * self._rng.random() ** 6

    def step(self):
        """Run the next callback. False if there is none."""
        while self._agenda:
            when, _, callback = heapq.heappop(self._agenda)
            if callback.function:
                self.now = when
                callback.run()
                return True
        return False

    def take_from(self, loop):
        theirs = sorted(entry for entry in self._agenda if entry[2].loop is loop)
        self._agenda = sorted(entry for entry in self._agenda if entry[2].loop is not loop)
        return [callback for *_, callback in theirs]


class Loop(asyncio.AbstractEventLoop):
    """One process's. Work for a thread runs whole, between two callbacks."""

    def __init__(self, scheduler, on_error):
        self._scheduler = scheduler
        self._on_error = on_error
        self._last_handover = 0
        self.tasks = {}

    def time(self):
        return self._scheduler.now

    def call_at(self, when, callback, *args, context=None):
        context = copy_context() if context is None else context
        return self._scheduler.add(when, _Callback(self, callback, args, context))

    def call_later(self, delay, callback, *args, context=None):
        return self.call_at(self.time() + delay, callback, *args, context=context)

    def call_soon(self, callback, *args, context=None):
        return self.call_at(self.time(), callback, *args, context=context)

    def call_soon_threadsafe(self, callback, *args, context=None):
        self._last_handover = max(self._last_handover, self.time() + self._scheduler.lag())
        return self.call_at(self._last_handover, callback, *args, context=context)

    def submit(self, work):
        """As a thread pool's."""
        self.call_later(self._scheduler.lag(), work)

    def run_in_executor(self, executor, func, *args):
        result = Future()
        result.set_running_or_notify_cancel()  # a thread goes on when its waiter is cancelled

        def work():
            try:
                value = func(*args)
            except BaseException as error:
                result.set_exception(error)
            else:
                result.set_result(value)

        self.submit(work)
        return asyncio.wrap_future(result, loop=self)

    def create_future(self):
        return asyncio.Future(loop=self)

    def create_task(self, coro, **options):
        task = asyncio.Task(coro, loop=self, **options)
        self.tasks[task] = None
        task.add_done_callback(self._ended)
        return task

    def _ended(self, task):
        del self.tasks[task]
        if not task.cancelled() and task.exception():
            self._on_error(task.exception())

    def unwind(self):
        """End every task at once, with no time passing and no other loop running."""
        while (callbacks := self._scheduler.take_from(self)) or self.tasks:
            for task in self.tasks:
                task.cancel()
            for callback in callbacks:
                callback.run()

    def call_exception_handler(self, context):
        """Hears only of failures that nobody awaited; a task's were reported when it ended."""

    def get_debug(self):
        return False

    def is_closed(self):
        return False
