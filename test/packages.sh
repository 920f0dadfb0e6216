#!/usr/bin/env bash
# Install ksid from the zip, from a clone and from the .deb, each over a running server of the
# last release, and update it.  All three are made from the last commit.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/packages.sh git unzip build server deb test
packages=$(mktemp -d)
trap 'rm -rf "$packages"' EXIT
chmod 755 "$packages"
unset MAKEFLAGS MAKELEVEL MFLAGS PG PG_CONFIG # the .deb is for the distribution's server

git clone --quiet "file://$PWD" "$packages/clone"
cp -R "$packages/clone" "$packages/present"
git -C "$packages/clone" checkout --quiet --detach "$(<test/release/released.commit)"
cp -R "$packages/clone" "$packages/released"

# The last release has had its tests, and cannot be mended to please a newer compiler.
COPT=-O0 DEB_BUILD_OPTIONS=nocheck make -s -C "$packages/released" deb
make -s -C "$packages/present" dist deb
mv "$packages"/present/*.zip "$packages"

# The tests replace the sandbox's own build of ksid, so that need not be optimized.
flags=${COPT:-}
COPT=-O0 SANDBOX_INPUT=$packages scripts/sandbox.sh --in-memory env COPT="$flags" \
	scripts/python.sh -m pytest -q test/release/test_packages.py
