"""PostgreSQL clusters of the tests' own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg
import pytest

PASSWORD = "pg-secret-0123456789"
_OWNER = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.geteuid() == 0 else {}


def programs():
    """Debian keeps them off the PATH."""
    found = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    newest = max(found, key=lambda path: float(path.parts[-3]), default=shutil.which("initdb"))
    if newest is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("PostgreSQL is not installed (Debian's package is `postgresql`)")
    return Path(newest).parent


class Cluster:
    """Share the `postgres` fixture's. To stop or restart one, ask for `own_postgres`."""

    def __init__(self):
        self._programs = programs()
        self._numbers = count()

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="moothall-pg-"))
        self.data = self._folder / "data"
        (self._folder / "password").write_text(PASSWORD)
        if _OWNER:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, _OWNER["user"])
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        # A language's collation, as most servers have, so that an order left to it shows.
        locale = ("--locale=C", "--locale-provider=icu", "--icu-locale=en-US", "--encoding=UTF8")
        self._run("initdb", "--no-sync", "--auth=password", "-Uadmin", "--pwfile=password", *locale)
        with (self.data / "postgresql.conf").open("a") as settings:
            settings.write(
                f"port = {self.port}\nlisten_addresses = '127.0.0.1'\n"
                "unix_socket_directories = ''\nshared_buffers = 32MB\n"
                "fsync = off  # the tests kill processes, never the machine\n"
            )
        self.start()
        self._administer(f"CREATE ROLE hall LOGIN PASSWORD '{PASSWORD}'")
        return self

    def __exit__(self, *_):
        if (self.data / "postmaster.pid").exists():
            self.stop(immediate=True)
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log=log")

    def stop(self, immediate=False):
        """An immediate stop is a crash: the next start recovers from the WAL."""
        self._run("pg_ctl", "stop", "--wait", f"--mode={'immediate' if immediate else 'fast'}")

    def restart(self, immediate=False):
        self.stop(immediate)
        self.start()

    def new_database(self, options=""):
        """The URL of an empty database, whose owner is no superuser."""
        name = f"hall_{next(self._numbers)}"
        self._administer(f"CREATE DATABASE {name} OWNER hall {options}")
        return self._url("hall", name)

    def drop_database(self, url):
        self._administer(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def files_holding(self, needle):
        """Among the tables' and indexes' files, not the WAL."""
        self._administer("CHECKPOINT")
        paths = (path for path in (self.data / "base").rglob("*") if path.is_file())
        return {path.relative_to(self.data) for path in paths if needle in path.read_bytes()}

    def _url(self, user, name):
        return f"postgresql://{user}:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def _administer(self, statement):
        with connect(self._url("admin", "postgres")) as connection:
            connection.execute(statement)

    def _run(self, program, *arguments):
        command = [self._programs / program, "--pgdata", self.data, *arguments]
        done = subprocess.run(command, cwd=self._folder, capture_output=True, text=True, **_OWNER)
        assert done.returncode == 0, done.stdout + done.stderr


def connect(url):
    """The database, opened behind the product's back."""
    return psycopg.connect(url, autocommit=True)
