#!/usr/bin/env bash
# Run the system's Python, which has the distribution's packages: the first in PATH often has not.
set -euo pipefail

export PYTHONPATH PYTHONDONTWRITEBYTECODE=1
PYTHONPATH=$(cd "$(dirname "$0")/../test/lib" && pwd)

python=/usr/bin/python3
command -v apt-get >/dev/null || python=python3
exec "$python" "$@"
