#!/usr/bin/env bash
# Print a tar archive of the generated files that need a server.  Runs inside sandbox.sh.
set -euo pipefail
source scripts/server.sh

start_server timezone=UTC
psql -Xq -c 'CREATE EXTENSION ksid'

scripts/python.sh scripts/generate/reference.py >docs/reference.md
psql -XAtq -v ON_ERROR_STOP=1 -f test/release/catalog.sql >test/release/catalog.txt
tar -c docs/reference.md test/release/catalog.txt
