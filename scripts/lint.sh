#!/usr/bin/env bash
# Check formatting, run the linters and type checker, and see that derived files are current.
# With --fix, only reformat.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/tally.sh

scripts/packages.sh build server lint

files() {
	find . \( -name .git -o -name node_modules -o -name build \) -prune -o -type f -name "$1" -print | sort
}
mapfile -t c_files < <(files '*.[ch]')
mapfile -t scripts < <(files '*.sh' && echo .ci/run)
mapfile -t python_files < <(files '*.py')

if [ "${1:-}" = --fix ]; then
	clang-format -i "${c_files[@]}"
	shfmt -w "${scripts[@]}"
	black -q "${python_files[@]}"
	exec clients/lint.sh --fix
fi

# With its full budget, the analyzer spends minutes on the loops over lists.
tidy() {
	local pg_config=${PG_CONFIG:-pg_config}
	files '*.c' | xargs -P "$(getconf _NPROCESSORS_ONLN)" -I {} clang-tidy --quiet {} -- \
		-Xclang -analyzer-config -Xclang max-nodes=50000 \
		-Wall -D_GNU_SOURCE -DKSID_VERSION='""' -Isrc -Itest/unit -isystem "$("$pg_config" --includedir-server)" 2>&1 |
		{ grep -v 'warnings\? generated\.$' || true; }
}

# The core must build without PostgreSQL, and so be testable alone.
core_stands_alone() {
	! grep -n '#include "' src/core/*.[ch] | grep -v '"core/'
}

# in_order PARENT FOLDER...: each may include only itself and those before it, so that no two depend on each other.
in_order() {
	local parent=$1 later="${*:2}" folder status=0
	for folder in "${@:2}"; do
		later=${later#*"$folder"}
		! grep -rsnE "#include \"${parent#src/}(${later// /|})/" "$parent$folder" | grep . || status=1
	done
	for folder in "$parent"*/; do
		[[ " ${*:2} " == *" $(basename "$folder") "* ]] || { echo "$folder has no place in the order." && status=1; }
	done
	return $status
}

folders_are_in_order() {
	in_order src/ core types generator feed formats spelling index planner tools &&
		in_order src/planner/ query estimate pruning conditions order
}

check() {
	echo "-- $1"
	tally_one "$@" || true
}

check clang-format --dry-run --Werror "${c_files[@]}"
check tidy
check core_stands_alone
check folders_are_in_order
check shfmt -d "${scripts[@]}"
check shellcheck -x "${scripts[@]}"
check black -q --check --diff "${python_files[@]}"
check flake8 "${python_files[@]}"
check /usr/bin/mypy --cache-dir=/dev/null bench scripts test/lib test/soak.py
check /usr/bin/mypy --cache-dir=/dev/null test/differential # apart, since it has a main.py too
check clients/lint.sh
check scripts/lint-workflows.sh
check scripts/generate.sh --check

summarize
