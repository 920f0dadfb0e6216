"""Fuzz each parser for FUZZ_SECONDS, under ASan and UBSan.

A target is a C file here, and starts from its lines of seeds.txt. An input that fails is kept in
build/fuzz beside the target, which reruns it: build/fuzz/TARGET FILE.
"""

import os
import subprocess
from pathlib import Path

import pytest

FUZZ = Path(__file__).parent
ROOT = FUZZ.parents[1]
CC = ["clang", *"-std=c99 -Wall -Wextra -O1 -g".split(), f"-I{ROOT}/src", f"-I{ROOT}/test/unit"]
CC += ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("objects")
    sources = [*ROOT.glob("src/core/*.c"), ROOT / "test/unit/numeral.c"]
    subprocess.run([*CC, "-c", *sources], cwd=folder, check=True)
    return list(folder.glob("*.o"))


@pytest.mark.parametrize("target", sorted(file.stem for file in FUZZ.glob("*.c")))
def test_parser(objects, tmp_path, target):
    seconds = int(os.environ["FUZZ_SECONDS"])
    assert seconds > 0, "to libFuzzer, 0 seconds is for ever"
    for number, line in enumerate((FUZZ / "seeds.txt").read_bytes().splitlines()):
        name, *seed = line.split(maxsplit=1) or [b""]
        if name.decode() == target:
            unescaped = b"".join(seed).decode("unicode_escape").encode("latin-1")
            (tmp_path / str(number)).write_bytes(unescaped)

    program = ROOT / "build/fuzz" / target
    program.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run([*CC, "-o", program, FUZZ / f"{target}.c", *objects], check=True)
    limits = ["-seed=1", "-max_len=256", "-timeout=10", f"-max_total_time={seconds}"]
    subprocess.run([program, *limits, f"-artifact_prefix={program}-", tmp_path], check=True)
