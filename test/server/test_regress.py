"""The pg_regress suite: sql/*.sql against expected/, as "make installcheck" runs it."""

import os
import shutil
import subprocess

from cluster import Cluster
from manual import ROOT


def test_installcheck():
    bindir = os.path.dirname(shutil.which("psql"))
    with Cluster({"jit": "off"}) as server:
        command = ["make", "-s", "installcheck", f"bindir={bindir}"]
        done = subprocess.run(command, cwd=ROOT, env=server.environment())
    if (ROOT / "regression.diffs").exists():
        shutil.copytree(ROOT / "results", f"{os.environ['KSID_OUTPUT']}/results")
        print((ROOT / "regression.diffs").read_text()[:20000])
    assert done.returncode == 0
