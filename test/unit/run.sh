#!/usr/bin/env bash
# Build and run the tests of src/core, which need no server.  Prints TAP.
# CC chooses the compiler, and COPT adds flags.
set -euo pipefail
cd "$(dirname "$0")"
unit=$PWD src=$PWD/../../src

build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
cd "$build"

read -ra cc <<<"${CC:-cc} -std=c99 -Wall -Wextra -O1 -g ${COPT:-}"
"${cc[@]}" -I"$src" -c "$src"/core/*.c "$unit"/{harness,numeral}.c

for file in "$unit"/test_*.c; do
	topic=$(basename "$file" .c)
	"${cc[@]}" -I"$src" -o "$topic" "$file" ./*.o && "./$topic" "${topic#test_}" ||
		echo "not ok - ${topic#test_}: did not run to its end"
done | tee tap

echo "1..$(grep -cE '^(not )?ok' tap)"
! grep -q '^not ok' tap
