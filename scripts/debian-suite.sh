# shellcheck shell=bash
# Sourced by commands that need a package from another release of Debian.

# use_debian_suite DIR TYPE SUITE: point suite_apt_get at that release's deb or deb-src list.
# Apt gets a state of its own in DIR, so that the system's lists never learn of the release.
use_debian_suite() {
	local type=$2 suite=$3 mirror
	apt_state=$1

	# shellcheck disable=SC2016 # apt expands these
	mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Created-By: Packages' | grep -m 1 '/debian/$') || {
		echo "This needs Debian: apt's configuration names none of its mirrors." >&2
		return 1
	}
	mkdir -p "$apt_state"/{lists/partial,cache,parts}
	echo "$type [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$apt_state/sources.list"
	suite_apt_get update --error-on=any
}

# Runs in that DIR, so that is where downloads end up.
suite_apt_get() (
	cd "$apt_state" && apt-get -qq -o "Dir::State::Lists=$apt_state/lists" -o "Dir::Cache=$apt_state/cache" \
		-o "Dir::Etc::SourceList=$apt_state/sources.list" -o "Dir::Etc::SourceParts=$apt_state/parts" "$@"
)
