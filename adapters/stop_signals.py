"""Hearing a request to stop, by whichever signals this system has."""

import asyncio
import signal
from collections.abc import Callable


def on_signals(stop: Callable[[], object], *names: str) -> None:
    """Call `stop` on the running loop at each named signal. Windows has no SIGHUP, for one."""
    loop = asyncio.get_running_loop()

    def from_outside_the_loop(*_: object) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(stop)

    for number in filter(None, (getattr(signal, name, None) for name in names)):
        try:
            loop.add_signal_handler(number, stop)
        except NotImplementedError:  # the event loops of Windows take no handlers
            signal.signal(number, from_outside_the_loop)
