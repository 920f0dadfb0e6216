#!/usr/bin/env bash
# debian-server.sh MAJOR [EXTENSION...] -- COMMAND...
#
# Run COMMAND with PG_CONFIG set to a PostgreSQL from Debian's unstable or experimental suite.
# An EXTENSION is named as in Debian's package postgresql-MAJOR-EXTENSION.  For example:
#
#   test/debian-server.sh 19 -- make test
#
# Nothing is installed.  The packages are kept in build/debian; remove that to get newer ones.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/debian-suite.sh
source scripts/die.sh

major=${1:-} packages=()
shift || true
while [[ $# -gt 0 && $1 != -- ]]; do
	packages+=("postgresql-$major-$1")
	shift
done
[[ $major =~ ^[0-9]+$ && $# -gt 1 ]] || die "Usage: $0 MAJOR [EXTENSION...] -- COMMAND..."
shift
kept=$PWD/build/debian/$(IFS=+ && echo "$major${packages[*]#"postgresql-$major"}")

# Under root the tests run as "nobody", who may be unable to read this checkout.
work=$(mktemp -d /tmp/ksid.XXXXXX)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
umask 022
root=$work/root
bindir=$root/usr/lib/postgresql/$major/bin

# With an empty list of what is installed, apt fetches every library that the server needs.
download() {
	use_debian_suite "$work/apt" deb sid
	sed 's/ sid / experimental /' "$work/apt/sources.list" >"$work/apt/parts/experimental.list"
	printf 'Package: src:postgresql-%s\nPin: version *\nPin-Priority: 990\n' "$major" >"$work/apt/preferences"
	suite_apt_get update --error-on=any
	suite_apt_get -o Dir::State::status=/dev/null -o "Dir::Etc::Preferences=$work/apt/preferences" \
		install -y --download-only --no-install-recommends "postgresql-$major" "${packages[@]}"
	suite_apt_get download "postgresql-server-dev-$major"
	mkdir "$work/packages"
	mv "$work"/apt/{,cache/archives/}*.deb "$work/packages"
	mkdir -p "${kept%/*}"
	mv "$work/packages" "$kept"
}

# The programs need their suite's C library, and so its loader too.
unpack() {
	local pgxs=$bindir/../lib/pgxs/src package programs libraries loader
	for package in "$kept"/{lib,zlib,postgresql-}*.deb; do
		dpkg-deb -x "$package" "$root"
	done
	mapfile -t programs < <(grep -l $'^\x7fELF' "$bindir"/* "$pgxs/test/regress/pg_regress")
	libraries=$(dirname "$root"/usr/lib/*/libc.so.6)
	loader=$libraries/$(basename "$(patchelf --print-interpreter "$bindir/postgres")")
	patchelf --set-interpreter "$loader" --force-rpath --set-rpath "$libraries" "${programs[@]}"

	# The suite's compiler knows a warning and a keyword that older ones do not.
	sed -i 's/ -Wmissing-variable-declarations//' "$pgxs/Makefile.global"
	sed -i '/^#define HAVE_TYPEOF_UNQUAL/d' "$root/usr/include/postgresql/$major/server/pg_config.h"
}

scripts/packages.sh build patchelf
if [ ! -d "$kept" ]; then
	echo "Getting PostgreSQL $major ${packages[*]}" >&2
	download >/dev/null
fi
unpack
PG='' PG_CONFIG=$bindir/pg_config "$@"
