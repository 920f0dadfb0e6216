#!/usr/bin/env bash
# run.sh SECONDS [TARGET...]: fuzz each parser for that long, under ASan and UBSan.
#
# A target is a C file here, and starts from its lines of seeds.txt.  An input that
# fails is kept in build/fuzz beside the target, which reruns it: build/fuzz/TARGET FILE.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/tally.sh

# To libFuzzer, 0 seconds is for ever.
[[ ${1:-} =~ ^[1-9][0-9]*$ ]] || {
	echo "Usage: $0 SECONDS [TARGET...]" >&2
	exit 2
}
seconds=$1
shift
targets=("$@")
[ $# -gt 0 ] || mapfile -t targets < <(basename -s .c test/fuzz/*.c)

scripts/packages.sh fuzz

root=$PWD out=build/fuzz
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$out"

cc=(clang -std=c99 -Wall -Wextra -O1 -g -I"$root/src" -I"$root/test/unit"
	'-fsanitize=fuzzer,address,undefined' -fno-sanitize-recover=all)
(cd "$work" && "${cc[@]}" -c "$root"/src/core/*.c "$root/test/unit/numeral.c")

fuzz() {
	local target=$1 corpus=$work/$1 name seed count=0
	mkdir "$corpus"
	while read -r name seed; do
		count=$((count + 1))
		[ "$name" != "$target" ] || printf %b "$seed" >"$corpus/$count"
	done <test/fuzz/seeds.txt

	"${cc[@]}" -o "$out/$target" "test/fuzz/$target.c" "$work"/*.o &&
		"$out/$target" -seed=1 -max_len=256 -timeout=10 -max_total_time="$seconds" \
			-artifact_prefix="$out/$target-" "$corpus"
}

for target in "${targets[@]}"; do
	log=$out/$target.log
	if tally_one fuzz "$target" >"$log" 2>&1; then
		echo "ok - $target: $(grep '^Done' "$log")"
	else
		tail -n 40 "$log"
		echo "not ok - $target: see $log"
	fi
done

summarize
