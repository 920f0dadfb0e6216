#!/usr/bin/env bash
# packages.sh GROUP...: make sure that what these groups need is installed.
# A word that names no group below is a package.
#
# On Debian and its relatives this installs what is missing.  If that takes sudo and there
# is a terminal, it asks first, unless CI is set.  Elsewhere it names the packages, and
# leaves the rest to the command that needs them.
set -euo pipefail

# The major version of the PostgreSQL in use, or else of the distribution's own.
major() {
	find /usr/lib/postgresql -maxdepth 3 -name initdb 2>/dev/null | cut -d/ -f5 | sort -n | tail -n 1 | grep . ||
		apt-cache depends postgresql 2>/dev/null | sed -n 's/.*Depends: postgresql-\([0-9]*\)$/\1/p'
}

# @ stands for the major version.
packages_of() {
	case $1 in
	build) echo make gcc libc6-dev procps ;;
	server) echo postgresql-@ postgresql-server-dev-@ ;;
	demo) echo python3-{charset-normalizer,clevercsv} ;;
	test) echo "$(packages_of demo)" postgresql-@-pgtap libtap-parser-sourcehandler-pgtap-perl libfaketime python3-psycopg python3-pytest{,-xdist} ;;
	bench) echo python3-psycopg python3-matplotlib valgrind ;;
	lint) echo clang-format clang-tidy shellcheck shfmt black flake8 mypy rubocop python3-{psycopg,pytest} ;;
	cross) echo qemu-user gcc-{aarch64-linux-gnu,arm-linux-gnueabihf,s390x-linux-gnu} libc6-dev-{arm64,armhf,s390x}-cross ;;
	fuzz) echo clang libclang-rt-dev ;;
	deb) echo build-essential debhelper postgresql-server-dev-all ;;
	postgres-build) echo dpkg-dev bzip2 bison flex perl pkg-config zlib1g-dev ;;
	*) echo "$1" ;;
	esac
}

missing() {
	local version package
	version=$(major)
	for package in "${wanted[@]}"; do
		package=${package//@/${version:-NN}}
		[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || echo "$package"
	done
}

# Through /dev/tty, as sudo asks for its password: the caller may have redirected the rest.
may_use_sudo() {
	local answer
	command -v sudo >/dev/null || return 1
	if [ -n "${CI:-}" ] || ! (: </dev/tty) 2>/dev/null; then
		return 0
	fi
	printf 'These packages are missing: %s\nInstall them with sudo apt-get? [y/N] ' "$(missing | xargs)" >/dev/tty
	read -r answer </dev/tty && [[ $answer =~ ^[Yy]([Ee][Ss])?$ ]]
}

read -ra wanted <<<"$(for group in "$@"; do packages_of "$group"; done | xargs)"

if ! command -v apt-get >/dev/null; then
	echo "This needs your system's equivalents of these Debian packages: ${wanted[*]//@/NN}" >&2
	exit 0
fi
[ -n "$(missing)" ] || exit 0

as_root=(env)
if [ "$(id -u)" != 0 ]; then
	may_use_sudo || { echo "Packages are missing. As root, run: apt-get install $(missing | xargs)" >&2 && exit 1; }
	as_root=(sudo env)
fi

echo "Some packages are missing; updating apt's lists to install them." >&2
"${as_root[@]}" apt-get update -qq >&2
mapfile -t absent < <(missing)
echo "Installing: ${absent[*]}" >&2
"${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq -o DPkg::Lock::Timeout=120 --no-install-recommends "${absent[@]}" </dev/null >/dev/null
