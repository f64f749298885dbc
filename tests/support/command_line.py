"""The installed `moothall` command, run as a user runs it."""

import json
import os
import subprocess
import sys
from pathlib import Path

from support.model_server import PATIENCE

MOOTHALL = Path(sys.executable).with_name("moothall")
ROOT = Path(__file__).parents[2]


class CommandLine:
    def __init__(self, home, **environment):
        self.home = home
        self.environment = {"MOOTHALL_HOME": str(home), **environment}
        self.started = []

    def start(self, *arguments, **environment):
        process = subprocess.Popen(
            [MOOTHALL, *arguments],
            env={**os.environ, **self.environment, **environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self.started.append(process)
        return process

    def __call__(self, *arguments, expect=0, stdin="", patience=PATIENCE, **environment):
        process = self.start(*arguments, **environment)
        return finish(process, expect, stdin, patience)

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def stop_all(self):
        for process in self.started:
            if process.poll() is None:
                process.kill()
                process.wait()


def finish(process, expect=0, stdin="", patience=PATIENCE):
    stdout, stderr = process.communicate(stdin, timeout=patience)
    assert "Traceback" not in stderr, stderr
    assert process.returncode in (expect if isinstance(expect, tuple) else (expect,)), (
        stdout + stderr
    )
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)
