#!/usr/bin/env bash
# generate.sh [--check]: rewrite the files that are derived from ksid.control and
# sql/parts.  With --check, change nothing, and fail with a diff if one is stale.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/die.sh

# publish FILE...: replace each with its namesake in $new, or with --check compare them.
publish() {
	local file stale=()
	for file in "$@"; do
		cmp -s "$file" "$new/$file" || stale+=("$file")
	done
	[ ${#stale[@]} -gt 0 ] || return 0

	for file in "${stale[@]}"; do
		if $check; then
			diff -uN --label "$file" --label "$file, generated" "$file" "$new/$file" || true
		else
			cp "$new/$file" "$file"
			echo "Wrote $file"
		fi
	done
	! $check || die "Out of date: ${stale[*]}. Run make generated."
}

case "$*" in
'') check=false ;;
--check) check=true ;;
*) die "Usage: $0 [--check]" ;;
esac

version=$(scripts/version.sh)
[[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+$ ]] || die "The version in ksid.control must have three numbers, as 1.2.3 has."
script=sql/ksid--$version.sql
previous=$(sed -n 's|.*  sql/ksid--\([0-9.]*\)\.sql$|\1|p' test/release/released.sha256 | grep -vxF "$version" | sort -V | tail -n 1)
update=sql/ksid--$previous--$version.sql

new=$(mktemp -d)
trap 'rm -rf "$new"' EXIT
mkdir "$new"/{sql,debian}

scripts/build-sql.sh install >"$new/$script"
scripts/build-sql.sh update >"$new/$update"
if grep -qF "  $script" test/release/released.sha256 && ! diff -u "$script" "$new/$script"; then
	die "Version $version is released, so $script cannot change. Raise the version in ksid.control: see sql/README.md."
fi

# The version of the specification comes last in META.json, and is not ours.
sed -E -e "1,/\"meta-spec\"/s/(\"version\": \")[^\"]*/\1$version/" \
	-e "s|sql/ksid--[^\"]*|$script|" META.json >"$new/META.json"
sed -E "1{/\($version-/!s/\([^)]*\)/($version-1)/;}" debian/changelog >"$new/debian/changelog"
publish "$script" "$update" META.json debian/changelog

# The rest comes from a server that has run that script.  Its speed does not matter.
COPT=-O0 scripts/sandbox.sh --needs python3-psycopg scripts/generate/from-server.sh | tar -x -C "$new"
publish docs/reference.md test/release/catalog.txt
