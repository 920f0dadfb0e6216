#!/usr/bin/env bash
# Bring the generated files up to date, and freeze this version's SQL scripts by
# recording their checksums.  It can be repeated until the version has its git tag.
set -euo pipefail
cd "$(dirname "$0")/.."

version=$(scripts/version.sh)
list=test/release/released.sha256

if git rev-parse --quiet --verify "refs/tags/v$version" >/dev/null; then
	echo "v$version is tagged, so its scripts are final. Raise the version in ksid.control." >&2
	exit 1
fi

# Only this version's lines are ever replaced, and a failure puts them back.
before=$(mktemp)
cp "$list" "$before"
trap 'cp "$before" "$list"; rm "$before"' EXIT
grep -vF -- "--$version.sql" "$before" >"$list" || true

scripts/generate.sh
sha256sum sql/ksid*--"$version".sql | tee -a "$list"
trap 'rm "$before"' EXIT
