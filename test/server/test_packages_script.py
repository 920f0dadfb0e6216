"""scripts/packages.sh asks before it uses sudo, which here only notes its arguments."""

import os
import pty
import shutil
import subprocess

import pytest
from manual import ROOT

ABSENT = "ksid-no-such-package"
QUESTION = f"These packages are missing: {ABSENT}\r\nInstall them with sudo apt-get? [y/N] "

pytestmark = pytest.mark.skipif(
    not shutil.which("apt-get") or os.geteuid() == 0, reason="needs apt, and a user other than root"
)


@pytest.fixture
def run(tmp_path):
    """Returns the exit status, what the terminal showed, and the commands given to sudo."""
    sudo, log = tmp_path / "sudo", tmp_path / "log"
    sudo.write_text(f'#!/bin/sh\necho "$*" >>{log}\n')
    sudo.chmod(0o755)
    log.touch()

    def call(*packages, typed=None, ci=""):
        """With nothing typed there is no terminal. Standard input is never one."""
        keyboard, terminal = pty.openpty()
        os.write(keyboard, (typed or "").encode())
        script = 'exec "$@" </dev/null >/dev/null 2>&1'
        done = subprocess.run(
            ["setsid", "--wait", *(["--ctty"] if typed is not None else []), "sh", "-c", script]
            + ["sh", ROOT / "scripts/packages.sh", *packages],
            stdin=terminal,
            env={**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}", "CI": ci},
            timeout=120,
        )
        os.write(terminal, b"$")
        shown = b""
        while not shown.endswith(b"$"):
            shown += os.read(keyboard, 1000)
        os.close(keyboard)
        os.close(terminal)
        return done.returncode, shown.decode(), log.read_text().splitlines()

    return call


def installs_only_what_is_absent(commands):
    update, install = commands
    return "apt-get update" in update and install.endswith(f"--no-install-recommends {ABSENT}")


@pytest.mark.parametrize("typed", ["y\n", "YES\n"])
def test_yes_installs(run, typed):
    status, shown, commands = run("dpkg", ABSENT, typed=typed)
    assert status == 0 and QUESTION in shown and installs_only_what_is_absent(commands)


@pytest.mark.parametrize("typed", ["n\n", "\n", "yesterday\n", "\x04"])
def test_anything_else_leaves_sudo_alone(run, typed):
    status, shown, commands = run("dpkg", ABSENT, typed=typed)
    assert status == 1 and QUESTION in shown and commands == []


@pytest.mark.parametrize("options", [{}, {"typed": "n\n", "ci": "true"}], ids=["no terminal", "CI"])
def test_no_question_where_nobody_can_answer(run, options):
    status, shown, commands = run("dpkg", ABSENT, **options)
    assert status == 0 and "missing" not in shown and installs_only_what_is_absent(commands)


def test_no_question_if_nothing_is_missing(run):
    assert run("dpkg", typed="") == (0, "$", [])
