#!/usr/bin/env bash
# assert.sh MAJOR: run "make test" on a server built with --enable-cassert.
#
# The server is built from Debian's source package, once, and kept in build/assert/MAJOR.
# Remove that folder to get a newer minor version.
set -euo pipefail
cd "$(dirname "$0")/.."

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

# Unpack the source in $work/source.  Apt gets a state of its own, so that the system's
# package lists never learn of another release.
fetch_source() {
	local mirror apt=$work/apt
	# shellcheck disable=SC2016 # apt expands these
	mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Created-By: Packages' | grep -m 1 '/debian/$') || {
		echo "This needs Debian: apt's configuration names none of its mirrors." >&2
		return 1
	}
	mkdir -p "$apt"/{lists/partial,cache,parts}
	echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$apt/sources.list"

	local options=(-qq -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt/cache"
		-o "Dir::Etc::SourceList=$apt/sources.list" -o "Dir::Etc::SourceParts=$apt/parts")
	apt-get "${options[@]}" update --error-on=any
	(cd "$apt" && apt-get "${options[@]}" source --download-only "postgresql-$major")

	# Debian's patches are left out: they move the server's folders to fixed places.
	dpkg-source --skip-patches -x "$apt"/*.dsc "$work/source"
}

# The run path is relative, so that the server still works in the sandbox's copy.
build_server() (
	cd "$work/source"
	unset COPT
	# shellcheck disable=SC2016 # make and then the loader expand this
	./configure --enable-cassert --without-icu --without-readline --disable-rpath \
		CFLAGS='-O1 -g1' LDFLAGS='-Wl,-rpath,\$$ORIGIN/../lib'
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
