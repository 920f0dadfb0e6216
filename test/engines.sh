#!/usr/bin/env bash
# Test ksid with TimescaleDB, pg_partman and pg_cron, on Debian's own PostgreSQL.
#
# They come from Debian's packages, and are kept in build/engines/MAJOR rather than installed.
# Remove that folder to get newer ones.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/debian-suite.sh
source scripts/die.sh

# The second half of this script, which it runs inside the sandbox.
if [ "${1:-}" = --in-sandbox ]; then
	cp -Rsf "$KSID_INPUT"/*/lib/. "$(pg_config --pkglibdir)"
	cp -Rsf "$KSID_INPUT"/*/extension/. "$(pg_config --sharedir)/extension"

	# The tests skip an extension that is missing, which here would hide a fault.
	ls "$(pg_config --sharedir)"/extension/{timescaledb,pg_partman,pg_cron}.control >/dev/null
	exec scripts/python.sh -m pytest -q -rfEs test/server/test_{timescaledb,pg_partman,pg_cron}.py
fi

[[ -z ${PG:-} && ${PG_CONFIG:-pg_config} == pg_config ]] ||
	die "This uses Debian's own PostgreSQL. With another that has these extensions, run make test."
scripts/packages.sh build server
major=$(pg_config --version | sed 's/[^0-9]*\([0-9]*\).*/\1/')
kept=$PWD/build/engines/$major

work=$(mktemp -d /tmp/ksid.XXXXXX)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
umask 022
unset MAKEFLAGS MAKELEVEL MFLAGS

# Each of these unpacks an extension's files under $root, where Debian would install them.

get_timescaledb() {
	scripts/packages.sh timescaledb-build
	use_debian_suite "$root/apt" deb-src trixie
	suite_apt_get source --download-only timescaledb
	dpkg-source -x "$root"/apt/*.dsc "$root/source"
	cmake -S "$root/source" -B "$root/build" -DPG_CONFIG="$(command -v pg_config)" \
		-DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE='-O0 -DNDEBUG' -DAPACHE_ONLY=ON \
		-DUSE_TELEMETRY=OFF -DSEND_TELEMETRY_DEFAULT=OFF -DREGRESS_CHECKS=OFF -DTAP_CHECKS=OFF
	make -s -C "$root/build" -j "$(nproc)" install DESTDIR="$root"
}

# This is SQL but for an optional background worker, so any version's package will do.
get_pg_partman() {
	use_debian_suite "$root/apt" deb trixie
	suite_apt_get download postgresql-17-partman
	dpkg-deb -x "$root"/apt/*.deb "$root"
}

get_pg_cron() {
	(cd "$root" && apt-get -qq download "postgresql-$major-cron")
	dpkg-deb -x "$root"/*.deb "$root"
}

for engine in timescaledb pg_partman pg_cron; do
	[ ! -d "$kept/$engine" ] || continue
	echo "Getting $engine" >&2
	root=$work/$engine
	mkdir -p "$root"/files/{lib,extension} "$kept"
	"get_$engine" >/dev/null
	cp -RL "$root"/usr/share/postgresql/*/extension/. "$root/files/extension"
	[ ! -d "$root/usr/lib/postgresql/$major" ] || cp "$root/usr/lib/postgresql/$major"/lib/*.so "$root/files/lib"
	mv "$root/files" "$kept/$engine"
done

SANDBOX_INPUT=$kept scripts/sandbox.sh --needs test test/engines.sh --in-sandbox
