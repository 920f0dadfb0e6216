"""The checks of "make lint". Run as a program, by "make format", this reformats instead."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from manual import ROOT

# Commands for bash, with the functions of clients/needs.sh and the lists of files below.
# {A|B} is A to check and B to reformat.
COMMANDS = {
    "clang-format": "clang-format {--dry-run --Werror|-i} $c_files examples/jdbc/*.java",
    # With its full budget, the analyzer spends minutes on the loops over lists.
    "clang-tidy": """grep '[.]c$' <<<"$c_files" | xargs -P "$(nproc)" -I @ clang-tidy --quiet @ -- \
        -Xclang -analyzer-config -Xclang max-nodes=50000 -fno-caret-diagnostics -Wall \
        -D_GNU_SOURCE -DKSID_VERSION='""' -Isrc -Itest/unit \
        -isystem "$("$PG_CONFIG" --includedir-server)" """,
    "shfmt": "shfmt {-d|-w} $scripts",
    "shellcheck": "shellcheck -x $scripts",
    "black": "black -q {--check --diff|} $python_files",
    "flake8": "flake8 $python_files",
    "mypy": "/usr/bin/mypy --cache-dir=/dev/null bench scripts test/lib test/soak.py",
    # Apart, since it has a main.py too.
    "mypy-differential": "/usr/bin/mypy --cache-dir=/dev/null test/differential",
    "mypy-client": """need_python; cd clients/python
        "$kept/python-new/bin/mypy" --cache-dir "$kept/mypy" """,
    "tsc": "need_node clients/node; tsc --noEmit -p clients/node",
    "eslint": """need_node clients/node
        eslint --max-warnings 0 {|--fix} -c clients/node/eslint.config.js clients/node examples""",
    "prettier": """need_node clients/node
        prettier --log-level warn {--check|--write} '{clients/node,examples}/**/*.{js,ts,?ts}'""",
    "rubocop": "/usr/bin/rubocop --cache false --format quiet {|--autocorrect} clients/ruby",
    "rbs": """run_ruby -e 'load Gem.bin_path("rbs", "rbs")' -- -I clients/ruby/sig validate""",
    "javac": 'need_java; javac -Xlint:all -Werror -d "$kept/classes" examples/jdbc/*.java',
    "php": "run_php -l examples/laravel/*.php",
    "go": 'go_on_example vet; "$kept/go/bin/gofmt" {-d|-w} examples/pgx | diff /dev/null -',
    "rust": """cargo_on_example build
        "$kept/rust/bin/rustfmt" --edition 2021 {--check|} examples/rust-postgres/src/main.rs""",
}
if (ROOT / ".github").exists():  # the source archive has no workflows
    COMMANDS[
        "actionlint"
    ] = """once actionlint from_conda actionlint
        "$kept/actionlint/bin/actionlint" .github/workflows/*.yml"""
CHOICE = re.compile(r"\{([^{}]*)\|([^{}]*)\}")

# A folder may include only itself and those before it, so that no two depend on each other.
LAYERS = {
    "": "core types generator feed formats spelling index planner tools".split(),
    "planner/": "query estimate pruning conditions order".split(),
}
NOT_OURS = [".git", "build", "node_modules"]


def files(pattern):
    found = []
    for folder, subfolders, names in os.walk(ROOT):
        subfolders[:] = set(subfolders) - set(NOT_OURS)
        found += [os.path.relpath(f"{folder}/{name}", ROOT) for name in names]
    return "\n".join(sorted(file for file in found if re.search(pattern, file)))


def run(command):
    patterns = {"c_files": r"\.[ch]$", "scripts": r"\.sh$|^\.ci/", "python_files": r"\.py$"}
    env = os.environ | {name: files(pattern) for name, pattern in patterns.items()}
    script = f"set -euo pipefail; source clients/needs.sh; {command}"
    return subprocess.call(["bash", "-c", script], cwd=ROOT, env=env)


def includes(folder):
    texts = (file.read_text() for file in (ROOT / "src" / folder).rglob("*.[ch]"))
    return {header for text in texts for header in re.findall('#include "(.*?)"', text)}


@pytest.mark.parametrize("name", COMMANDS)
def test_tool(name):
    assert run(CHOICE.sub(r"\1", COMMANDS[name])) == 0


def test_core_stands_alone():
    """It must build without PostgreSQL, and so be testable alone."""
    assert {header.partition("/")[0] for header in includes("core")} == {"core"}


@pytest.mark.parametrize("parent, order", LAYERS.items(), ids=["src", "planner"])
def test_folders_are_in_order(parent, order):
    assert {path.name for path in (ROOT / "src" / parent).iterdir() if path.is_dir()} == set(order)
    for place, folder in enumerate(order):
        later = tuple(f"{parent}{name}/" for name in order[place + 1 :])
        assert [name for name in includes(parent + folder) if name.startswith(later)] == [], folder


def test_generated_files_are_current(tmp_path):
    shutil.copytree(ROOT, tmp_path / "new", ignore=shutil.ignore_patterns(*NOT_OURS))
    shutil.copytree(tmp_path / "new", tmp_path / "old")
    subprocess.run(["make", "-sC", tmp_path / "new", "generated"], check=True)
    assert subprocess.call(["diff", "-ruN", "old", "new"], cwd=tmp_path) == 0, "run make generated"


if __name__ == "__main__":
    fixes = [CHOICE.sub(r"\2", command) for command in COMMANDS.values() if CHOICE.search(command)]
    sys.exit(any([run(fix) for fix in fixes]))
