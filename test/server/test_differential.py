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


def test_finds_what_a_list_cost_in_the_last_release(release, tmp_path, monkeypatch):
    """In 1.1.0, a list of times was copied as ranges for each partition."""
    if "ksid--1.2.0.sql" in [script.name for script in released.scripts(release.bindir)]:
        pytest.skip("the last release has no known fault to find")

    monkeypatch.setenv("KSID_OUTPUT", str(tmp_path))
    done = differential("--released", "--count=3000", "--jobs=1", "--no-shrink")
    assert done.returncode == 1, done.stdout
    (repro,) = tmp_path.glob("differential/*.sql")
    assert "kB to plan with the rewrite" in repro.read_text()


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
