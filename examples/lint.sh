#!/usr/bin/env bash
# lint.sh [--fix]: check the examples' JavaScript, Java, Ruby, Go and Rust, and the types in their
# Python.  scripts/lint.sh calls this, and checks the layout of Python and shell itself.
set -euo pipefail
cd "$(dirname "$0")/.."
source examples/needs.sh

case ${1:-} in
'') prettier=(--check) eslint=() clang_format=(--dry-run --Werror) rubocop=() rustfmt=(--check) ;;
--fix) prettier=(--write) eslint=(--fix) clang_format=(-i) rubocop=(--autocorrect) rustfmt=() ;;
*)
	echo "Usage: $0 [--fix]" >&2
	exit 2
	;;
esac

read -ra packages <<<"$(for name in jdbc drizzle pgx rust-postgres; do packages_for "$name"; done | xargs)"
scripts/packages.sh clang-format mypy python3-psycopg rubocop rustfmt rust-clippy "${packages[@]}"

# Much the slowest, so it runs beside the rest.
cargo_on_example clippy --quiet -- -D warnings &
clippy=$!
install_node_modules

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd examples

status=0
node_modules/.bin/prettier --log-level warn "${prettier[@]}" '**/*.js' '!prisma/generated' || status=1
node_modules/.bin/eslint --max-warnings 0 "${eslint[@]}" . || status=1
clang-format "${clang_format[@]}" jdbc/*.java || status=1
javac -Xlint:all -Werror -d "$scratch" jdbc/*.java || status=1
/usr/bin/rubocop --cache false --format quiet "${rubocop[@]}" rails || status=1
/usr/bin/rustfmt --edition 2021 "${rustfmt[@]}" rust-postgres/src/main.rs || status=1

# gofmt prints what it would change, but succeeds either way.
[ "${1:-}" != --fix ] || /usr/bin/gofmt -w pgx
/usr/bin/gofmt -d pgx | diff /dev/null - || status=1

cd ..
go_on_example vet || status=1

# Not from examples, where the folders would pass for the packages that they are named after.
/usr/bin/mypy --config-file examples/mypy.ini --cache-dir "$scratch" --no-error-summary \
	examples/*/*.py || status=1
wait "$clippy" || status=1
exit "$status"
