#!/usr/bin/env bash
# The tour behind "make demo".  Runs under "sandbox.sh --serve".
set -euo pipefail

psql -Xq -e -v ON_ERROR_STOP=1 -P pager=off -f scripts/demo/tour.sql
scripts/python.sh -X utf8 scripts/demo/load.py "${FILE:-scripts/demo/ids.csv}" "${LAYOUT:-}" "${ENCODING:-}"

if [ -t 0 ] && [ -t 1 ]; then
	printf '%s\n' 'The tables are events and imported. \q removes this server and everything in it.'
	psql -X
fi
