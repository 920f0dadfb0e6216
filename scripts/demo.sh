#!/usr/bin/env bash
# The tour behind "make demo".  Runs inside sandbox.sh.
set -euo pipefail
source scripts/server.sh

start_server max_prepared_transactions=1 ksid.node_id=1 "ksid.flake_worker_id='02:00:00:00:00:01'"
psql -Xq -e -v ON_ERROR_STOP=1 -P pager=off -f scripts/demo/tour.sql
scripts/python.sh -X utf8 scripts/demo/load.py "${KSID_INPUT:-scripts/demo/ids.csv}" "${LAYOUT:-}" "${ENCODING:-}"

if [ -t 0 ] && [ -t 1 ]; then
	printf '%s\n' 'The tables are events and imported. \q removes this server and everything in it.'
	psql -X
fi
