"""The last release of ksid, which "sandbox.sh --released" installs in a PostgreSQL of its own.

Cluster(bindir=BINDIR) is a server that runs it.
"""

from __future__ import annotations

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

BINDIR = os.environ.get("RELEASED_BINDIR")


def folder(bindir: str, option: str) -> Path:
    return Path(subprocess.check_output([Path(bindir, "pg_config"), option], text=True).strip())


def scripts(bindir: str) -> list[Path]:
    return list(folder(bindir, "--sharedir").glob("extension/ksid--*.sql"))


class Installation:
    """As a context manager, it puts the release's own files back at the end.

    Meanwhile it keeps out the tests of other processes, which expect those files.
    """

    def __init__(self, bindir: str) -> None:
        self.bindir = bindir
        self.replaced: dict[Path, bytes | None] = {}

    def __enter__(self) -> Installation:
        self.lock = os.open(self.bindir, os.O_RDONLY)
        fcntl.flock(self.lock, fcntl.LOCK_EX)
        return self

    def __exit__(self, *exception: object) -> None:
        for path, content in self.replaced.items():
            path.unlink()
            if content is not None:
                path.write_bytes(content)
        os.close(self.lock)

    def install_present_build(self) -> None:
        """Do what "make install" does to a running server.

        Each file is unlinked first, so that a backend that has the old library keeps it.
        """
        present = os.path.dirname(shutil.which("postgres") or "")
        for option, pattern in [("--pkglibdir", "ksid.*"), ("--sharedir", "extension/ksid*")]:
            source, target = folder(present, option), folder(self.bindir, option)
            for file in source.glob(pattern):
                path = target / file.relative_to(source)
                self.replaced.setdefault(path, path.read_bytes() if path.exists() else None)
                path.unlink(missing_ok=True)
                shutil.copy(file, path)
