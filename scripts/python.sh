#!/usr/bin/env bash
# Run the Python that has psycopg: the one first in PATH is often not the system's.
set -euo pipefail

export PYTHONPATH PYTHONDONTWRITEBYTECODE=1
PYTHONPATH=$(cd "$(dirname "$0")/../test/lib" && pwd)

for python in /usr/bin/python3 python3; do
	if "$python" -c 'import psycopg' 2>/dev/null; then
		exec "$python" "$@"
	fi
done
echo "This needs Python 3 with psycopg 3." >&2
exit 1
