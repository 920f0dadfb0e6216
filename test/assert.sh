#!/usr/bin/env bash
# assert.sh MAJOR: run "make test" on a server built with --enable-cassert.
#
# The server is built from Debian's source package, once, and kept in build/assert/MAJOR.
# Remove that folder to get a newer minor version.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/debian-suite.sh

major=$1
case $major in
15) suite=bookworm ;;
17) suite=trixie ;;
18) suite=sid ;;
*) echo "Debian has no source package of PostgreSQL \"$major\"; choose from 15, 17 and 18." >&2 && exit 2 ;;
esac
server=$PWD/build/assert/$major

work=$(mktemp -d /tmp/ksid.XXXXXX)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
umask 022
unset MAKEFLAGS MAKELEVEL MFLAGS

# Unpack the source in $work/source.
fetch_source() {
	use_debian_suite "$work/apt" deb-src "$suite"
	suite_apt_get source --download-only "postgresql-$major"

	# Debian's patches are left out: they move the server's folders to fixed places.
	dpkg-source --skip-patches -x "$work"/apt/*.dsc "$work/source"
}

# The run path is relative, so that the server still works in the sandbox's copy.
build_server() (
	cd "$work/source"
	unset COPT
	# shellcheck disable=SC2016 # make and then the loader expand this
	./configure --enable-cassert --without-icu --without-readline --disable-rpath \
		CFLAGS='-O0 -g1' LDFLAGS='-Wl,-rpath,\$$ORIGIN/../lib'
	make -s -j "$(getconf _NPROCESSORS_ONLN)" world-bin
	make -s install-world-bin DESTDIR="$work/installed"
	mkdir -p "${server%/*}"
	mv "$work/installed/usr/local/pgsql" "$server"
)

if [ ! -d "$server" ]; then
	scripts/packages.sh build postgres-build
	echo "Building PostgreSQL $major with assertions, which takes some minutes" >&2
	fetch_source >/dev/null
	build_server >/dev/null
fi

# Under root the tests run as "nobody", who may be unable to read this checkout.
cp -R "$server" "$work/pgsql"
PG='' make -s test PG_CONFIG="$work/pgsql/bin/pg_config"
