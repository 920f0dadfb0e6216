#!/usr/bin/env bash
# lint.sh [--fix]: check the client packages and the examples with each language's linter and
# type checker.  scripts/lint.sh calls this, and checks the layout of Python and shell itself.
set -euo pipefail
cd "$(dirname "$0")/.."
source clients/needs.sh

case ${1:-} in
'') prettier=(--check) eslint=() clang_format=(--dry-run --Werror) rubocop=() gofmt=(-d) rustfmt=(--check) ;;
--fix) prettier=(--write) eslint=(--fix) clang_format=(-i) rubocop=(--autocorrect) gofmt=(-w) rustfmt=() ;;
*) die "Usage: $0 [--fix]" ;;
esac

scripts/packages.sh clang-format rubocop
need_python
need_node clients/node
need_java
status=0

(cd clients/python && "$kept/python-new/bin/mypy" --cache-dir "$kept/mypy" --no-error-summary) || status=1

tsc --noEmit -p clients/node || status=1
eslint --max-warnings 0 "${eslint[@]}" -c clients/node/eslint.config.js clients/node examples || status=1
prettier --log-level warn "${prettier[@]}" '{clients/node,examples}/**/*.{js,ts,?ts}' || status=1

/usr/bin/rubocop --cache false --format quiet "${rubocop[@]}" clients/ruby || status=1
run_ruby -e 'load Gem.bin_path("rbs", "rbs")' -- -I clients/ruby/sig validate || status=1

clang-format "${clang_format[@]}" examples/jdbc/*.java || status=1
javac -Xlint:all -Werror -d "$kept/classes" examples/jdbc/*.java || status=1
run_php -l examples/laravel/*.php >/dev/null || status=1

go_on_example vet || status=1
"$kept/go/bin/gofmt" "${gofmt[@]}" examples/pgx | diff /dev/null - || status=1

cargo_on_example build || status=1
"$kept/rust/bin/rustfmt" --edition 2021 "${rustfmt[@]}" examples/rust-postgres/src/main.rs || status=1
exit "$status"
