#!/usr/bin/env bash
# debian.sh DIR FUNCTION ARGUMENT...: fill the new folder DIR from another release of Debian, with
# one of the functions below.  Nothing is installed, and the system's apt never learns of it.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# use_suites deb|deb-src SUITE...: point suite_apt_get at them.  Reading a list takes longer than
# most downloads, so the lists are kept, and shared by commands that run at once.
use_suites() {
	local mirror suite
	# shellcheck disable=SC2016 # apt expands these
	mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Created-By: Packages' | grep -m 1 '/debian/$') || {
		echo "This needs Debian: apt's configuration names none of its mirrors." >&2
		exit 1
	}
	for suite in "${@:2}"; do
		echo "$1 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
	done >"$work/sources.list"
	lists=$PWD/build/apt/$1-$2
	mkdir -p "$lists/partial"
	(flock 9 && suite_apt_get update --error-on=any >&2) 9<"$lists"
}

# Downloads end up in $work.  With an empty status, apt takes no dependency for installed.
suite_apt_get() {
	env -C "$work" apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- \
		-o "Dir::Etc::Preferences=$work/preferences" -o "Dir::State::Lists=$lists" -o Dir::State::status=/dev/null \
		-o "Dir::Cache=$work" -o Dir::Cache::pkgcache=pkgcache.bin -o APT::Sandbox::User="$(id -un)" "$@"
}

# unpack DIR PATTERN PACKAGE...: those of the packages and their dependencies whose names match,
# from unstable, or from experimental if only that has them.
unpack() {
	use_suites deb sid experimental
	suite_apt_get --simulate install --no-install-recommends "${@:3}" |
		awk '$1 == "Inst" { print $2 }' | grep -E "$2" >"$work/names"
	mapfile -t names <"$work/names"
	suite_apt_get download "${names[@]}" ${headers:+"$headers"} >&2
	for deb in "$work"/*.deb; do dpkg-deb -x "$deb" "$work/root"; done
	mkdir -p "${1%/*}" && mv "$work/root" "$1"
}

# server DIR MAJOR [EXTENSION...]: with the packages postgresql-MAJOR-EXTENSION.  Prints the path of
# pg_config.  Remove build/debian to get newer packages.
server() {
	local major=$2 extensions=("${@:3}") kept
	local bindir=$1/usr/lib/postgresql/$major/bin pgxs=$1/usr/lib/postgresql/$major/lib/pgxs/src
	kept=build/debian/postgresql-$(IFS=+ && echo "${*:2}")
	scripts/packages.sh patchelf
	if [ ! -d "$kept" ]; then
		echo "Getting PostgreSQL ${*:2}" >&2

		# A server from experimental needs that suite's libpq.  The headers' dependencies are compilers.
		printf 'Package: src:postgresql-%s\nPin: version *\nPin-Priority: 990\n' "$major" >"$work/preferences"
		headers=postgresql-server-dev-$major unpack "$kept" '^(lib|zlib|postgresql-)' \
			"postgresql-$major" "${extensions[@]/#/postgresql-$major-}"
	fi
	cp -R "$kept" "$1"

	# The programs need their suite's C library, and so its loader too.
	mapfile -t programs < <(grep -l $'^\x7fELF' "$bindir"/* "$pgxs/test/regress/pg_regress")
	libraries=$(dirname "$1"/usr/lib/*/libc.so.6)
	loader=$libraries/$(basename "$(patchelf --print-interpreter "$bindir/postgres")")
	patchelf --set-interpreter "$loader" --force-rpath --set-rpath "$libraries" "${programs[@]}"

	# The suite's compiler knows a warning and a keyword that older ones do not.
	sed -i 's/ -Wmissing-variable-declarations//' "$pgxs/Makefile.global"
	sed -i '/^#define HAVE_TYPEOF_UNQUAL/d' "$1/usr/include/postgresql/$major/server/pg_config.h"
	echo "$bindir/pg_config"
}

# assert DIR MAJOR: a server built with --enable-cassert from the source package.  Prints the path
# of pg_config.  Remove build/assert to get a newer minor version.
assert() {
	local kept=build/assert/$2 suites=([15]=bookworm [17]=trixie [18]=sid)
	if [ ! -d "$kept" ]; then
		use_suites deb-src "${suites[$2]:?Debian has no source package of this PostgreSQL; choose from 15, 17 and 18.}"
		scripts/packages.sh postgres-build
		echo "Building PostgreSQL $2 with assertions, which takes some minutes" >&2
		suite_apt_get source --download-only "postgresql-$2" >&2

		# Debian's patches are left out: they move the server's folders to fixed places.
		dpkg-source --skip-patches -x "$work"/*.dsc "$work/source" >/dev/null

		# The run path is relative, so that a copy of the server works.
		# shellcheck disable=SC2016 # make and then the loader expand this
		env -C "$work/source" ./configure --quiet --enable-cassert --without-icu --without-readline \
			--disable-rpath CFLAGS='-O0 -g1' LDFLAGS='-Wl,-rpath,\$$ORIGIN/../lib' >&2
		COPT='' make -sC "$work/source" -j "$(nproc)" world-bin >/dev/null
		COPT='' make -sC "$work/source" install-world-bin DESTDIR="$work" >/dev/null
		mkdir -p build/assert && mv "$work/usr/local/pgsql" "$kept"
	fi
	cp -R "$kept" "$1"
	echo "$1/bin/pg_config"
}

"$2" "$1" "${@:3}"
