"""Look for repeated IDs while a busy server is killed and its clock is stepped.

Each round runs pgbench on every generator, steps the clock, and ends in kill -9, of the
whole server and of one backend by turns. The clock is set back before the next round.
IDs are recorded as the clients receive them, whether or not their transactions commit.

Simpleflake is unique only until a restart or a step beyond ksid.max_clock_drift, so it
is compared within each round, and not at all in the rounds that take such a step.

Then readers follow tables by ID on another such server: see soak_readers.py.
"""

from __future__ import annotations

import argparse
import os
import random
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Iterator, NamedTuple

import soak_readers
from cluster import Cluster, wait_until
from formats import IDENTITY
from generators import DURABLE, GENERATORS, memory_after, sort_key
from soak_readers import NEAR

# Its 256 IDs in 10 ms run out all the time, so that clients wait and carry.
SONYFLAKE = "snowflake_generate('sonyflake')"
SIMPLEFLAKE = "simpleflake_generate()"
BATCH_SIZES = {**dict.fromkeys(GENERATORS, 500), SONYFLAKE: 50}
CALLS = list(BATCH_SIZES)

# An offset from the true time, in seconds, that is beyond the drift.
FAR_BEHIND = -3600.0

# In rounds. They share no factor with each other or with the two kinds of kill.
FAR_STEP_EVERY = 5
WRITE_EVERY = 3

SETTINGS: dict[str, object] = {
    **IDENTITY,
    "jit": "off",
    "autovacuum": "off",
    # Nothing but ksid itself is to flush the mark in time.
    "synchronous_commit": "off",
    "wal_writer_delay": "10s",
}

SCHEMA = """
CREATE EXTENSION ksid;
CREATE TABLE batches (last_id text);

CREATE FUNCTION draw(call text, size int, write bool) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    ids text;
BEGIN
    EXECUTE format('SELECT string_agg(%s::text, '' '') FROM generate_series(1, $1)', call)
        INTO ids USING size;
    IF write THEN
        INSERT INTO batches VALUES (right(ids, 40));
    END IF;
    RETURN ids;
EXCEPTION WHEN object_not_in_prerequisite_state THEN
    RETURN 'refused';
END $$;
"""

# pgbench prints no results, but with --debug it prints each command before sending it.
# So the IDs are put in a comment, and are on record while their transaction is still open.
SCRIPT = """
BEGIN;
SELECT draw($${call}$$, {size}, :write) AS ids \\gset
{end} /* {number} :ids */;
"""
RECEIVED = re.compile(r"client (\d+) sending (COMMIT|ROLLBACK) /\* (\d+) (.*) \*/")


class Batch(NamedTuple):
    client: int
    rolled_back: bool
    call: str
    ids: list[str]


class Ledger:
    """What the clients received from one generator, kept in a file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.path.touch()
        self.compared = 0
        self.inversions = 0
        self.highest = self.floor = sort_key("")
        self.last_of_client: dict[int, tuple[int, str]] = {}

    def begin_round(self) -> None:
        self.floor = self.highest
        self.last_of_client.clear()

    def record(self, ids: list[str], scope: str = "") -> None:
        """IDs are compared only with those of the same scope."""
        with open(self.path, "a") as file:
            file.write(scope + f"\n{scope}".join(ids) + "\n")
        self.compared += len(ids)

    def check_order(self, batch: Batch) -> None:
        """A batch must follow its client's last one, and all those of earlier rounds."""
        first, last = sort_key(batch.ids[0]), sort_key(batch.ids[-1])
        self.inversions += first <= self.last_of_client.get(batch.client, self.floor)
        self.last_of_client[batch.client] = last
        self.highest = max(self.highest, last)

    def duplicates(self) -> int:
        command = ["sort", "--unique", "--output", str(self.path), str(self.path)]
        subprocess.run(command, env={**os.environ, "LC_ALL": "C"}, check=True)
        with open(self.path, "rb") as file:
            return self.compared - sum(1 for _ in file)


class Soak:
    def __init__(self, server: Cluster, options: argparse.Namespace) -> None:
        self.server = server
        self.options = options
        self.random = random.Random(options.seed)
        self.deadline: float = time.monotonic() + options.seconds
        self.ledgers = {call: Ledger(server.dir / f"ids{n}") for n, call in enumerate(CALLS)}
        self.offset = 0.0
        self.kills = self.steps = self.far_steps = self.refusals = 0
        self.ids = self.rolled_back = 0
        self.errors: list[str] = []

        server.sql(SCHEMA)
        self.scripts = []
        for number, (call, size) in enumerate(BATCH_SIZES.items()):
            for end in ("COMMIT", "ROLLBACK"):
                path = server.dir / f"{end}{number}.sql"
                path.write_text(SCRIPT.format(call=call, size=size, end=end, number=number))
                self.scripts.append(f"--file={path}")

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def step_clock(self, offset: float) -> None:
        self.server.set_clock(offset)
        self.offset = offset
        self.steps += 1
        self.far_steps += offset == FAR_BEHIND

    def batches(self) -> Iterator[Batch]:
        """Run pgbench until the server goes away, or the time is up."""
        # One thread, so that its lines do not mix.
        command = ["pgbench", "--debug", "--no-vacuum", f"--client={self.options.clients}"]
        command += [f"--time={self.options.seconds}", *self.scripts]

        # Most rounds write no rows, whose WAL would soon flush the mark along with it.
        command.append(f"--define=write={self.kills % WRITE_EVERY == 0}")
        with subprocess.Popen(
            command,
            env=self.server.environment(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        ) as pgbench:
            assert pgbench.stderr
            watchdog = threading.Timer(self.seconds_left(), pgbench.kill)
            watchdog.start()
            try:
                for line in pgbench.stderr:
                    if found := RECEIVED.search(line):
                        client, end, number, ids = found.groups()
                        yield Batch(int(client), end == "ROLLBACK", CALLS[int(number)], ids.split())
                    elif "ERROR:" in line:
                        self.errors.append(line.strip())
            finally:
                watchdog.cancel()
                pgbench.kill()

    def record(self, batch: Batch, far_step: bool, round_number: int) -> None:
        if batch.ids == ["refused"]:
            self.refusals += 1
            if not far_step or batch.call not in (*DURABLE, SONYFLAKE):
                self.errors.append(f"{batch.call} was refused without cause")
            return

        ledger = self.ledgers[batch.call]
        if batch.call != SIMPLEFLAKE:
            ledger.record(batch.ids)
        elif far_step:
            return
        else:
            ledger.record(batch.ids, scope=f"{round_number}:")
        if batch.call in (*DURABLE, SONYFLAKE):
            ledger.check_order(batch)
        self.ids += len(batch.ids)
        self.rolled_back += len(batch.ids) * batch.rolled_back

    def kill(self) -> None:
        if self.kills % 2 == 0:
            self.server.kill()
        else:
            clients = "SELECT pid FROM pg_stat_activity WHERE application_name = 'pgbench'"
            (pid,) = self.random.choice(self.server.sql(clients))
            os.kill(pid, signal.SIGKILL)
        self.kills += 1

    def run_round(self) -> None:
        """Take this round's share of the IDs, with the steps and the kill spread over it."""
        number, start = self.kills, self.ids
        far_step = number % FAR_STEP_EVERY == FAR_STEP_EVERY - 1
        steps = -(-self.options.steps // self.options.kills)
        offsets = [FAR_BEHIND] * far_step + [self.random.uniform(-NEAR, NEAR) for _ in range(steps)]
        stride = self.options.ids / self.options.kills / (len(offsets) + 1)
        events = 0

        for ledger in self.ledgers.values():
            ledger.begin_round()
        for batch in self.batches():
            self.record(batch, far_step, number)
            if self.kills == number and self.ids - start >= stride * (events + 1):
                if events < len(offsets):
                    self.step_clock(offsets[events])
                else:
                    self.kill()
                events += 1

        if self.kills == number:
            self.errors.append("pgbench ended before the kill, or the time ran out")
            return
        self.step_clock(self.random.uniform(-NEAR, self.offset))
        if self.server.postmaster is None:
            self.server.start()
        wait_until(self.server.accepts_connections, "the server to recover")

    def run(self) -> Iterator[tuple[bool, str]]:
        options = self.options
        while self.kills < options.kills and not self.errors:
            self.run_round()
            if self.kills % 10 == 0:
                print(f"# {self.kills} kills, {self.ids:,} IDs", flush=True)

        yield not self.errors, f"{len(self.errors)} unexpected errors {self.errors[:1] or ''}"
        yield self.kills >= options.kills, f"{self.kills} kills, {self.kills // 2} of one backend"
        yield self.steps >= options.steps, f"{self.steps} clock steps"
        yield self.ids >= options.ids, f"{self.ids:,} IDs, {self.rolled_back:,} of them rolled back"
        if self.far_steps:
            yield self.refusals > 0, (
                f"{self.refusals} batches refused in {self.far_steps} steps beyond the drift"
            )

        # A crash of the server's own would otherwise pass for one of ours.
        crashes = re.findall(r"terminated by signal (?!9\b)", self.server.log.read_text())
        yield not crashes, f"{len(crashes)} other crashes"

        for call, ledger in self.ledgers.items():
            duplicates = ledger.duplicates()
            text = f"{call}: {duplicates} duplicates in {ledger.compared:,}"
            if call == SIMPLEFLAKE:
                text += " (within a round, and only with steps inside the drift)"
            if call in (*DURABLE, SONYFLAKE):
                text += f", {ledger.inversions} batches out of order"
            yield ledger.compared > 0 and duplicates == ledger.inversions == 0, text


def check_memory(count: int) -> tuple[bool, str]:
    """On a server of its own, as libfaketime would slow it and allocates too."""
    with Cluster(SETTINGS) as server, server.connect() as session:
        session.rows("CREATE EXTENSION ksid")
        memory_after(session, GENERATORS, 1000)
        early = memory_after(session, GENERATORS, count // 10)
        late = memory_after(session, GENERATORS, count - count // 10)
    return not late.grew_from(early), (
        f"memory after {count // 10:,} and {count:,} IDs:"
        f" {early.private_kb} and {late.private_kb} kB private,"
        f" {early.contexts_kb} and {late.contexts_kb} kB in contexts"
    )


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name, default, meaning in [
        ("kills", 50, "rounds, each ending in a kill"),
        ("steps", 100, "least number of clock steps under load"),
        ("ids", 20_000_000, "least number of IDs to compare"),
        ("clients", 32, "pgbench clients"),
        ("memory-ids", 50_000_000, "IDs that one backend makes in the memory check"),
        ("rows", 5_000_000, "least number of rows for the readers to follow"),
        ("seconds", 900, "fail if the rounds, or the readers, take longer"),
        ("seed", 1, "chooses the clock's offsets"),
    ]:
        parser.add_argument(
            f"--{name}", type=positive, default=default, metavar="N", help=f"{meaning} ({default})"
        )
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    started = time.monotonic()
    with Cluster(SETTINGS, fake_clock=True) as server:
        results = list(Soak(server, options).run())
    results.append(check_memory(options.memory_ids))
    with Cluster(soak_readers.SETTINGS, fake_clock=True) as server:
        kills = -(-options.kills // 5)
        results += soak_readers.ReaderSoak(
            server, options.rows, kills, options.seconds, options.seed
        ).run()

    for passed, text in results:
        print("ok    " if passed else "FAILED", text.rstrip())
    failed = sum(not passed for passed, _ in results)
    print(f"# took {time.monotonic() - started:.0f} s")
    print(f"{len(results) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
