#!/usr/bin/env bash
# Install ksid from the zip, from a clone and from the .deb, and run the README's example
# on each.  All three are made from the last commit, and go into a private PostgreSQL.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/packages.sh git unzip
packages=$(mktemp -d)
trap 'rm -rf "$packages"' EXIT
chmod 755 "$packages"

git clone --quiet "file://$PWD" "$packages/clone"
git clone --quiet "file://$PWD" "$packages/build"
unset MAKEFLAGS MAKELEVEL MFLAGS PG PG_CONFIG # the .deb is for the distribution's server
make -s -C "$packages/build" dist deb
mv "$packages"/build/*.{zip,deb} "$packages"
rm -rf "$packages/build"

SANDBOX_INPUT=$packages scripts/sandbox.sh --needs python3-psycopg test/release/install-packages.sh
