#!/usr/bin/env bash
# lint.sh [--fix]: check the examples' JavaScript and Java, and the types in their Python.
# scripts/lint.sh calls this, and checks the layout of Python and shell itself.
set -euo pipefail
cd "$(dirname "$0")/.."
source examples/needs.sh

case ${1:-} in
'') prettier=(--check) eslint=() clang_format=(--dry-run --Werror) ;;
--fix) prettier=(--write) eslint=(--fix) clang_format=(-i) ;;
*)
	echo "Usage: $0 [--fix]" >&2
	exit 2
	;;
esac

read -ra packages <<<"$({ packages_for jdbc && packages_for drizzle; } | xargs)"
scripts/packages.sh clang-format mypy python3-psycopg "${packages[@]}"
install_node_modules

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd examples

status=0
node_modules/.bin/prettier --log-level warn "${prettier[@]}" '**/*.js' || status=1
node_modules/.bin/eslint --max-warnings 0 "${eslint[@]}" . || status=1
clang-format "${clang_format[@]}" jdbc/*.java || status=1
javac -Xlint:all -Werror -d "$scratch" jdbc/*.java || status=1

# Not from here, where the folders would pass for the packages that they are named after.
cd ..
/usr/bin/mypy --config-file examples/mypy.ini --cache-dir "$scratch" --no-error-summary \
	examples/*/*.py || status=1
exit "$status"
