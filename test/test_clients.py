"""Each client package and example, or those in $CLIENTS, against "make test-clients"'s server."""

import os
import secrets
import subprocess

import pytest
from manual import ROOT

FOLDERS = [*ROOT.glob("clients/*"), *ROOT.glob("examples/*")]
NAMES = sorted({folder.name for folder in FOLDERS if folder.is_dir()} - {"node_modules"})


@pytest.fixture(scope="module")
def environment():
    """Anyone on this machine can reach the server's port, so it asks for a password there."""
    password = secrets.token_hex()
    subprocess.run(["psql", "-Xq"], input=f"ALTER ROLE postgres PASSWORD '{password}'", text=True)
    return {**os.environ, "PGHOST": "127.0.0.1", "PGPASSWORD": password}


@pytest.mark.parametrize("name", os.environ.get("CLIENTS", "").split() or NAMES)
def test_client(environment, name):
    assert name in NAMES, f'There is no client "{name}"; choose from: {" ".join(NAMES)}'
    assert subprocess.call([ROOT / "clients/check.sh", name], env=environment) == 0
