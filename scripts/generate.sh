#!/usr/bin/env bash
# Rewrite the derived files other than the SQL scripts.  Runs under "sandbox.sh --serve".
set -euo pipefail
version=$(scripts/version.sh)

# The version of the specification comes last in META.json, and is not ours.
sed -Ei -e "1,/\"meta-spec\"/s/(\"version\": \")[^\"]*/\1$version/" -e "s|sql/ksid--[^\"]*|sql/ksid--$version.sql|" META.json
sed -Ei "1{/\($version-/!s/\([^)]*\)/($version-1)/;}" debian/changelog

psql -Xq -c 'CREATE EXTENSION ksid'
reference=$(scripts/python.sh scripts/generate/reference.py) # so that a failure leaves the old page
printf '%s\n' "$reference" >docs/reference.md
psql -XAtq -v ON_ERROR_STOP=1 -f test/release/catalog.sql >test/release/catalog.txt
