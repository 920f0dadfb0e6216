#!/usr/bin/env bash
# Bring the generated files up to date, and freeze this version's SQL scripts by
# recording their checksums.  A checksum that is recorded is never replaced.
set -euo pipefail
cd "$(dirname "$0")/.."

version=$(scripts/version.sh)
list=test/release/released.sha256

if grep -qF -- "--$version.sql" "$list"; then
	echo "Version $version is released, so its scripts are final. Raise the version in ksid.control." >&2
	exit 1
fi

scripts/generate.sh
sha256sum sql/ksid*--"$version".sql | tee -a "$list"
