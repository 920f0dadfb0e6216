#!/usr/bin/env bash
# The checks of test/packages.sh, which leaves the packages in $KSID_INPUT.  Runs inside
# sandbox.sh, so the installation that it changes is a private one.
set -euo pipefail
source scripts/server.sh
source scripts/tally.sh

version=$("$KSID_INPUT/clone/scripts/version.sh")
major=$(pg_config --version | sed 's/[^0-9]*\([0-9]*\).*/\1/')
zip=$KSID_INPUT/ksid-$version.zip
deb=$(echo "$KSID_INPUT/postgresql-$major-ksid_$version"-*.deb)
log=$(mktemp)

# check NAME COMMAND...: the command stops at its first error, which "if" would prevent.
check() {
	local name=$1 status
	shift
	set +e
	(
		set -e
		"$@"
	) >"$log" 2>&1
	status=$?
	set -e

	if tally_one test "$status" = 0; then
		echo "ok - $name"
	else
		echo "not ok - $name"
		tail -n 40 "$log"
	fi
}

# Without this, a package that installed nothing would pass on its predecessor's files.
uninstall() {
	rm -f "$(pg_config --pkglibdir)"/ksid.* "$(pg_config --sharedir)"/extension/ksid[.-]*
}

zip_contents() {
	local names
	names=$(unzip -Z1 "$zip")
	grep -x "ksid-$version/META.json" <<<"$names"
	if grep -v "^ksid-$version/" <<<"$names" || grep -E '^[^/]*/\.(git|ci)' <<<"$names"; then
		return 1
	fi
}

from_source() {
	cd "$1"
	make -j "$(getconf _NPROCESSORS_ONLN)"
	make install
	make installcheck || {
		cat regression.diffs
		return 1
	}
}

from_zip() {
	unzip -q "$zip" -d "$TMPDIR"
	from_source "$TMPDIR/ksid-$version"
}

from_clone() {
	from_source "$KSID_INPUT/clone"
}

from_deb() {
	dpkg-deb --field "$deb" Depends | grep -w "postgresql-$major"
	dpkg-deb --extract "$deb" "$root"
}

# On a new server with default settings, as a reader has.
readme_example() {
	local example
	example=$("$KSID_INPUT/clone/scripts/python.sh" -c '
from manual import blocks
print("".join(text for label, text in blocks("README.md") if not label))')

	# shellcheck disable=SC2119 # no settings
	start_server
	psql -X -v ON_ERROR_STOP=1 <<<"$example"
	[ "$(psql -XAtc "SELECT extversion FROM pg_extension WHERE extname = 'ksid'")" = "$version" ]
	createdb portable
	psql -X -v ON_ERROR_STOP=1 -f "$(pg_config --sharedir)/extension/ksid-portable.sql" \
		-c 'SELECT uuidv7_generate()' portable
	pg_ctl --silent stop
}

# The private installation repeats the real one's paths under $root, but has no headers.
headers=$("$PG_CONFIG" --includedir-server)
private_headers=$(pg_config --includedir-server)
root=${private_headers%"$headers"}
[[ -n $root && $root != "$private_headers" ]] || {
	echo "This needs the distribution's PostgreSQL first in PATH." >&2
	exit 1
}
mkdir -p "${private_headers%/*}"
ln -s "$headers" "$private_headers"
PG_CONFIG=$(command -v pg_config)

# shellcheck disable=SC2119 # no settings
start_server
check "zip: one folder, without CI files" zip_contents
for package in zip clone deb; do
	uninstall
	check "$package: installs" "from_$package"
	check "$package: the README's example runs" readme_example
done

summarize
