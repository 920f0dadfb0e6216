"""The pgTAP suite, a file of test/pgtap at a time."""

import subprocess

import pytest
from cluster import Cluster
from manual import ROOT


@pytest.fixture(scope="module")
def server():
    with Cluster({"jit": "off"}) as cluster:
        cluster.sql("CREATE EXTENSION ksid; CREATE EXTENSION pgtap; CREATE EXTENSION amcheck")
        yield cluster


@pytest.mark.parametrize("file", sorted(ROOT.glob("test/pgtap/*.sql")), ids=lambda file: file.stem)
def test_file(server, file):
    assert subprocess.run(["pg_prove", file], cwd=ROOT, env=server.environment()).returncode == 0
