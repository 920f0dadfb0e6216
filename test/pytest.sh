#!/usr/bin/env bash
# pytest.sh ARGUMENT...: run pytest on every core, with each file's tests in one process.
set -euo pipefail
cd "$(dirname "$0")/.."

# A test often waits for a server, so one process more than there are cores keeps them busy.
exec scripts/python.sh -m pytest -q -rfEs -n $(($(getconf _NPROCESSORS_ONLN) + 1)) --maxprocesses 8 --dist loadfile "$@"
