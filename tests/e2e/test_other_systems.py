"""What Windows and macOS need, as far as another system can show it."""

import os
import pty
import select
import signal
import subprocess

import pytest

from moothall.adapters.store.sqlite.store import SqliteStore
from support.api import Service
from support.command_line import MOOTHALL
from support.desk import QUESTION
from support.model_server import HANG, PATIENCE, wait_until

BREAK = signal.SIGUSR1
WINDOWS_SIGNALS = """
import asyncio, signal

del signal.SIGHUP
signal.SIGBREAK = signal.SIGUSR1
del asyncio.SelectorEventLoop.add_signal_handler  # the base class's raises, as on Windows
"""


@pytest.fixture
def windows_signals(tmp_path, monkeypatch):
    """Python processes that the test starts have no SIGHUP, and loops that take no handlers."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(WINDOWS_SIGNALS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)


@pytest.mark.parametrize("stop", [signal.SIGINT, BREAK])
def test_a_worker_stops_cleanly_with_the_signals_of_windows(
    windows_signals, moothall, database_url, stop
):
    moothall.environment["MOOTHALL_DATABASE_URL"] = database_url
    worker = Service(moothall, "worker")
    assert "working" in worker.greeting
    worker.stop(stop)
    assert worker.process.returncode == 0


def test_the_tui_pauses_its_run_with_the_signals_of_windows(windows_signals, desk, server):
    def shown(words):
        while select.select([ours], [], [], 0)[0]:
            printed.extend(os.read(ours, 65_536))
        assert b"Traceback" not in printed
        return words.encode() in printed

    server.script = lambda request: HANG
    (ours, theirs), printed = pty.openpty(), bytearray()
    environment = {**os.environ, "MOOTHALL_HOME": str(desk.home), "TERM": "xterm"}
    process = subprocess.Popen(
        [MOOTHALL, "tui"], stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    )
    try:
        wait_until(lambda: shown("Put a question"))
        os.write(ours, f"{QUESTION}\r".encode())
        wait_until(lambda: shown("running") and server.requests)
        process.send_signal(BREAK)
        wait_until(lambda: shown("To go on: moothall resume"))
        assert process.wait(PATIENCE) == 0
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)


def test_sqlite_is_told_to_flush_the_drives_cache(tmp_path):
    store = SqliteStore(tmp_path / "store.db")
    try:
        with store._engine.connect() as other:
            for connection in (store._writer, other):
                assert connection.exec_driver_sql("PRAGMA fullfsync").scalar() == 1
    finally:
        store.close()
