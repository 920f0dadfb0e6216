#!/usr/bin/env bash
# run.sh [--cross]: build and run the tests of src/core, which need no server.
#
# Prints TAP.  CC chooses the compiler, and COPT adds flags.  With --cross it runs them on
# other processors instead, under qemu-user, and prints only failures and counts.
set -euo pipefail
cd "$(dirname "$0")"
unit=$PWD root=$PWD/../..

build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
cd "$build"

# run_tests COMPILER [EMULATOR]: in the current folder.
run_tests() {
	local cc file topic
	read -ra cc <<<"$1 -std=c99 -Wall -Wextra -O1 -g ${COPT:-}"
	"${cc[@]}" -I"$root/src" -c "$root"/src/core/*.c "$unit"/{harness,numeral}.c

	for file in "$unit"/test_*.c; do
		topic=$(basename "$file" .c)
		"${cc[@]}" -I"$root/src" -o "$topic" "$file" ./*.o && ${2:+"$2"} "./$topic" "${topic#test_}" ||
			echo "not ok - ${topic#test_}: did not run to its end"
	done
}

if [ "${1:-}" != --cross ]; then
	run_tests "${CC:-cc}" | tee tap
	echo "1..$(grep -cE '^(not )?ok' tap)"
	! grep -q '^not ok' tap || exit 1
	exit 0
fi

# shellcheck source=scripts/tally.sh
source "$root/scripts/tally.sh"
"$root/scripts/packages.sh" cross

# ARM64 has an unsigned char, ARM has 32-bit words, and s390x is big-endian.
targets=(aarch64-linux-gnu arm-linux-gnueabihf s390x-linux-gnu)
for target in "${targets[@]}"; do
	mkdir "$target"
	(cd "$target" && run_tests "$target-gcc -static" "qemu-${target%%-*}") >"$target.tap" 2>&1 &
done
wait

count_results() {
	grep -v '^ok' "$1" || true
	echo "$(grep -c '^ok' "$1") passed, $(grep -c '^not ok' "$1") failed"
}

for target in "${targets[@]}"; do
	echo "== $target"
	tally count_results "$target.tap"
done
echo "== all"
summarize
