"""Build and run the tests of src/core, which need no server.

CC chooses the compiler, and COPT adds flags. With CROSS set, they run on other processors
instead, under qemu-user.
"""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

UNIT = Path(__file__).parent
SOURCE = UNIT.parents[1] / "src"

# ARM64 has an unsigned char, ARM has 32-bit words, and s390x is big-endian.
FOREIGN = ["aarch64-linux-gnu", "arm-linux-gnueabihf", "s390x-linux-gnu"]


@pytest.fixture(scope="module", params=FOREIGN if os.environ.get("CROSS") else ["native"])
def run(request, tmp_path_factory):
    """Compiles the core once, and then builds and runs one file of tests."""
    target, folder = request.param, tmp_path_factory.mktemp("unit")
    compiler = os.environ.get("CC", "cc") if target == "native" else f"{target}-gcc -static"
    emulator = [] if target == "native" else [f"qemu-{target.partition('-')[0]}"]
    cc = shlex.split(f"{compiler} -std=c99 -Wall -Wextra -O1 -g {os.environ.get('COPT', '')}")
    shared = [*SOURCE.glob("core/*.c"), UNIT / "harness.c", UNIT / "numeral.c"]
    subprocess.run([*cc, f"-I{SOURCE}", "-c", *shared], cwd=folder, check=True)

    def build_and_run(file):
        program = folder / file.stem
        subprocess.run([*cc, f"-I{SOURCE}", "-o", program, file, *folder.glob("*.o")], check=True)
        return subprocess.run([*emulator, program], stdout=subprocess.PIPE, text=True)

    return build_and_run


@pytest.mark.parametrize("file", sorted(UNIT.glob("test_*.c")), ids=lambda file: file.stem)
def test_core(run, file):
    done = run(file)
    assert done.returncode == 0 and done.stdout.startswith("ok"), done.stdout
