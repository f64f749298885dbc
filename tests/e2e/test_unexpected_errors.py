"""Exit code 1 means a damaged record, so nothing else may end with it."""

import os
import subprocess
import sys

import pytest

from support.command_line import MOOTHALL
from support.model_server import PATIENCE

WITH_A_BUG = """
import asyncio, typer
from moothall.adapters.cli import main
from moothall.adapters.cli.commands import read

def broken():
    raise {error}

read.list_protocols = broken
main.main()
"""


def run_raising(error):
    command = [sys.executable, "-c", WITH_A_BUG.format(error=error), "protocols"]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)


@pytest.mark.parametrize(
    "error",
    [
        "KeyError('hunter2')",
        "ExceptionGroup('hunter2', [OSError('hunter2')])",
        "asyncio.CancelledError('hunter2')",
        "EOFError('hunter2')",
        "SystemExit(1)",
    ],
)
def test_an_unexpected_error_exits_70_without_its_words(error):
    ended = run_raising(error)
    assert ended.returncode == 70
    assert "stopped on an unexpected" in ended.stderr
    assert "hunter2" not in ended.stderr


@pytest.mark.parametrize(("error", "code"), [("typer.Exit(1)", 1), ("KeyboardInterrupt", 130)])
def test_a_failed_check_and_an_interrupt_keep_their_codes(error, code):
    ended = run_raising(error)
    assert (ended.returncode, ended.stderr) == (code, "")


@pytest.mark.parametrize("arguments", [["protocols"], ["protocols", "--json"], ["--help"]])
def test_a_reader_that_has_left_is_no_damaged_record(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        ended = subprocess.run(
            [MOOTHALL, *arguments], stdout=pipe, stderr=subprocess.PIPE, timeout=PATIENCE
        )
    assert (ended.returncode, ended.stderr) == (141, b"")
