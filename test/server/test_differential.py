"""A short run of test/differential, and proof that it finds a known fault."""

import subprocess
import sys

import pytest
import released
from manual import ROOT


def differential(*options):
    command = [sys.executable, ROOT / "test/differential/main.py", "--max-differences=1", *options]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def test_rewrite_changes_no_result():
    done = differential("--count=4000", "--per-schema=100", "--jobs=2")
    assert done.returncode == 0, done.stdout


def test_hypertables_give_the_rows_of_plain_tables(needs_extension):
    needs_extension("timescaledb")
    done = differential("--hypertables", "--count=2400", "--per-schema=150", "--jobs=2")
    assert done.returncode == 0, done.stdout


def test_finds_what_a_list_cost_in_the_last_release(release, new_server, monkeypatch):
    """In 1.1.0, a list of times was copied as ranges for each partition."""
    if "ksid--1.2.0.sql" in [script.name for script in released.scripts(release.bindir)]:
        pytest.skip("the last release has no known fault to find")
    monkeypatch.syspath_prepend(ROOT / "test/differential")
    from runner import Statement, install_meter, judge

    setup = [
        "CREATE TABLE a (id ulid PRIMARY KEY) PARTITION BY RANGE (id)",
        "SELECT ksid_create_partitions('a', '2024-01-01', '2024-01-29', '1 day')",
    ]
    times = ", ".join(f"'2024-01-{1 + n // 4} {n % 4}:00'" for n in range(100))
    statement = Statement(f"SELECT FROM a WHERE ulid_timestamp(id) IN ({times})")
    found = []
    for cluster in (new_server(bindir=release.bindir), new_server()):
        install_meter(cluster.start())
        found.append(judge(cluster, setup, statement).difference)
    assert "kB to plan with the rewrite" in found[0] and found[1] is None


@pytest.mark.parametrize(
    "on, is_cut, expected",
    [
        ("1|b 1|a 2|c 2|d 3|e", False, None),
        ("2|c 2|d 1|a 1|b 3|e", False, "another order"),
        ("1|a 2|c 1|b 2|d 3|e", True, "another order"),
        ("1|a 1|b 2|c 2|d 3|f", False, "other rows"),
        ("1|a 1|z 2|c 2|d 3|f", True, None),
        ("1|a 1|b 2|c 2|z 3|e", True, "other rows"),
        ("1|a 1|b 2|c 2|d 4|e", True, "other rows"),
        ("1|a 1|b 2|c 2|d", True, "other rows"),
    ],
)
def test_only_ties_may_differ(monkeypatch, on, is_cut, expected):
    monkeypatch.syspath_prepend(ROOT / "test/differential")
    from runner import SUCCESS, Outcome, Statement, difference

    on, off = (Outcome(SUCCESS, "", rows.split()) for rows in (on, "1|a 1|b 2|c 2|d 3|e"))
    assert difference(Statement(sort_keys=1, is_cut=is_cut), on, off) == expected
