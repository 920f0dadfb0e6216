"""Throw-away PostgreSQL servers for tests and benchmarks, inside scripts/sandbox.sh."""

from __future__ import annotations

import glob
import os
import shutil
import signal
import subprocess
import tempfile
import time
from datetime import datetime
from pathlib import Path
from typing import Any, Callable, Optional, Sequence

import psycopg

Row = tuple[Any, ...]

templates: dict[tuple[Optional[str], ...], str] = {}


def wait_until(condition: Callable[[], object], what: str, seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.02)


def libfaketime() -> str:
    found = glob.glob("/usr/lib*/*/faketime/libfaketime.so.1")
    found += glob.glob("/usr/lib*/faketime/libfaketime.so.1")
    if not found:
        raise FileNotFoundError("libfaketime is not installed")
    return found[0]


def is_running(pid: int) -> bool:
    """A zombie does not count: in a container nobody may ever reap it."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


class Session:
    """One connection, in autocommit mode. Statements are never prepared unasked."""

    def __init__(self, conninfo: str) -> None:
        self.connection = psycopg.connect(conninfo, autocommit=True, prepare_threshold=None)

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *exception: object) -> None:
        self.connection.close()

    def rows(self, sql: str, *params: object) -> list[Row]:
        """Run one or more statements; return the rows of the last."""
        cursor = self.connection.execute(sql, params or None)
        while cursor.nextset():
            pass
        return cursor.fetchall() if cursor.description is not None else []

    def column(self, sql: str, *params: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *params)]

    def value(self, sql: str, *params: object) -> Any:
        (only,) = self.column(sql, *params)
        return only

    def plan(self, sql: str, *params: object) -> str:
        return "\n".join(self.column("EXPLAIN (COSTS OFF) " + sql, *params))


class Cluster:
    """A server on a private socket.

    With fake_clock it runs under libfaketime, and set_clock() moves its clock. Set no timeout
    on such a server: libfaketime can abort a backend whose signal handler reads the clock.
    With standby_of it is a streaming copy of that server, configuration included.
    """

    def __init__(
        self,
        settings: Optional[dict[str, object]] = None,
        *,
        fake_clock: bool = False,
        standby_of: Optional[Cluster] = None,
        bindir: Optional[str] = None,
        initdb_options: Sequence[str] = (),
    ) -> None:
        self.dir = Path(tempfile.mkdtemp())
        self.data = self.dir / "data"
        self.log = self.dir / "server.log"
        self.bindir = bindir
        self.fake_clock = fake_clock
        self.postmaster: Optional[subprocess.Popen[bytes]] = None
        self.set_clock(0)

        if standby_of:
            self.run("pg_basebackup", "-d", standby_of.conninfo(), "-D", self.data, "-RNcfast")
        else:
            self.initialize(initdb_options)
        private = {"listen_addresses": "", "unix_socket_directories": self.dir}
        self.configure({**private, "fsync": "off", "timezone": "UTC", **(settings or {})})

    def __enter__(self) -> Cluster:
        return self.start()

    def __exit__(self, *exception: object) -> None:
        self.destroy()

    def initialize(self, options: Sequence[str]) -> None:
        """Copying a data directory is quicker than making another."""
        key = (self.bindir, *options)
        if key not in templates:
            templates[key] = tempfile.mkdtemp()
            defaults = "--no-sync --no-locale -E UTF8 -A trust -U postgres".split()
            self.run("initdb", *defaults, *options, templates[key])
        subprocess.run(["cp", "-Rp", templates[key], self.data], check=True)

    def configure(self, settings: dict[str, object]) -> None:
        """Takes effect at the next start or reload."""
        with open(self.data / "postgresql.conf", "a") as conf:
            conf.writelines(f"{name} = '{value}'\n" for name, value in settings.items())

    def program(self, name: str) -> str:
        return os.path.join(self.bindir, name) if self.bindir else name

    def environment(self) -> dict[str, str]:
        """For clients of this server."""
        return {
            **os.environ,
            "PGHOST": str(self.dir),
            "PGUSER": "postgres",
            "PGDATABASE": "postgres",
        }

    def run(self, name: str, *args: object, stdin: Optional[str] = None) -> str:
        """Run one of PostgreSQL's programs against this server; return what it prints."""
        command = [self.program(name), *map(str, args)]
        done = subprocess.run(
            command,
            env=self.environment(),
            cwd=self.dir,
            input=stdin,
            capture_output=True,
            text=True,
        )
        if done.returncode != 0:
            raise RuntimeError(f"{name} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def conninfo(self, dbname: str = "postgres", user: str = "postgres") -> str:
        return f"host={self.dir} dbname={dbname} user={user}"

    def connect(self, dbname: str = "postgres", user: str = "postgres") -> Session:
        return Session(self.conninfo(dbname, user))

    def sql(self, sql: str, *params: object, dbname: str = "postgres") -> list[Row]:
        """Run on a connection of its own."""
        with self.connect(dbname) as session:
            return session.rows(sql, *params)

    def set_clock(self, offset_seconds: float, rate: float = 1) -> None:
        """The offset is from the true time."""
        self.write_clock(f"{offset_seconds:+f}" + ("" if rate == 1 else f" x{rate:f}"))

    def freeze_clock(self, unix_time: float) -> None:
        self.write_clock(f"{datetime.fromtimestamp(unix_time):%F %T.%f}")

    def write_clock(self, setting: str) -> None:
        """Renamed into place, so never half written."""
        (self.dir / "clock.new").write_text(f"{setting}\n")
        (self.dir / "clock.new").replace(self.dir / "clock")

    def start(self, wrapper: Sequence[str] = ()) -> Cluster:
        """wrapper is a command to run the server under, such as valgrind."""
        env = dict(os.environ)
        if "SERVER_PRELOAD" in env:  # the sanitizers' runtime, from test/memory.sh
            env["LD_PRELOAD"] = env["SERVER_PRELOAD"]
        if self.fake_clock:
            env["LD_PRELOAD"] = libfaketime()
            env["FAKETIME_TIMESTAMP_FILE"] = str(self.dir / "clock")
            env["FAKETIME_NO_CACHE"] = env["FAKETIME_DONT_FAKE_MONOTONIC"] = "1"

            # Faking stat() takes a semaphore, which a killed backend would never release.
            env["NO_FAKE_STAT"] = "1"

        # Not through pg_ctl: as its parent, we can reap it after kill().
        postgres = shutil.which(self.program("postgres")) or "postgres"
        with open(self.log, "a") as log:
            self.postmaster = subprocess.Popen(
                [*wrapper, postgres, "-D", str(self.data)], env=env, stdout=log, stderr=log
            )
        wait_until(self.accepts_connections, "the server to start")
        return self

    def accepts_connections(self) -> bool:
        if self.postmaster is None or self.postmaster.poll() is not None:
            raise RuntimeError(f"the server is not running:\n{self.log.read_text()[-2000:]}")
        try:
            self.connect().connection.close()
        except psycopg.OperationalError:
            return False
        return True

    def stop(self, how: signal.Signals = signal.SIGINT) -> None:
        if self.postmaster:
            self.postmaster.send_signal(how)
            self.postmaster.wait(120)
            self.postmaster = None

    def kill(self) -> None:
        """kill -9 the postmaster and its children, so that none of them flushes anything."""
        assert self.postmaster
        self.postmaster.send_signal(signal.SIGSTOP)
        listed = subprocess.run(["pgrep", "-P", str(self.postmaster.pid)], capture_output=True)
        children = [int(pid) for pid in listed.stdout.split()]
        for pid in children:
            os.kill(pid, signal.SIGKILL)
        self.stop(signal.SIGKILL)
        wait_until(lambda: not any(map(is_running, children)), "the backends to die")

    def destroy(self) -> None:
        # Only a restart frees the shared memory of a server that was killed.
        if self.postmaster is None and (self.data / "postmaster.pid").exists():
            self.start()
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.dir)
