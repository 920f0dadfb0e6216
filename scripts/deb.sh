#!/usr/bin/env bash
# Write postgresql-NN-ksid_*.deb for each PostgreSQL that the distribution supports.
# The build runs the regression tests, unless DEB_BUILD_OPTIONS holds "nocheck".
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/packages.sh build server deb
command -v pg_buildext >/dev/null || {
	echo "A .deb can be built only on Debian and its relatives." >&2
	exit 1
}

# dpkg-buildpackage writes into the tree and its parent, so it gets a copy.  When root
# builds, the test server runs as another user, who must be able to read that copy.
work=$(mktemp -d /tmp/ksid-deb.XXXXXX)
trap 'rm -rf "$work"' EXIT
umask 022
chmod 755 "$work"
mkdir "$work/ksid"
tar -c --exclude=./.git --exclude=./build --exclude=node_modules . | tar -x --no-same-owner -C "$work/ksid"

unset MAKEFLAGS MAKELEVEL MFLAGS PG_CONFIG
(cd "$work/ksid" && pg_buildext updatecontrol && DH_QUIET=1 MAKEFLAGS=-s dpkg-buildpackage --build=binary --no-sign)

for package in "$work"/*-ksid_*.deb; do
	cp "$package" .
	echo "Wrote ${package##*/}"
done
