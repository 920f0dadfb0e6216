# shellcheck shell=bash
# Sourced by scripts that count results.

passed=0 failed=0

# tally_one COMMAND...: run a command that is one test, count it, and return its verdict.
tally_one() {
	if "$@"; then
		passed=$((passed + 1))
	else
		failed=$((failed + 1))
		return 1
	fi
}

# tally COMMAND...: run a command that ends with its own counts, as summarize or pytest prints
# them.  Adds them to passed and failed, and leaves them in outcome with the time taken.
tally() {
	local started=$SECONDS status=0 log counts good=0 bad=0 skipped=''
	log=$(mktemp)
	"$@" 2>&1 </dev/null | tee "$log" || status=$?
	counts=$(grep -E '^[0-9]+ (passed|failed)' "$log" | tail -n 1) || true
	rm -f "$log"
	[[ ! $counts =~ ([0-9]+)\ passed ]] || good=${BASH_REMATCH[1]}
	[[ ! $counts =~ ([0-9]+)\ failed ]] || bad=${BASH_REMATCH[1]}
	[[ ! $counts =~ [0-9]+\ skipped ]] || skipped=${BASH_REMATCH[0]}

	# A command that breaks down, or counts nothing, has failed.
	[[ $bad -gt 0 || ($status == 0 && $good -gt 0) ]] || bad=1

	passed=$((passed + good)) failed=$((failed + bad))
	# shellcheck disable=SC2034 # for the caller
	outcome="$good passed, $bad failed${skipped:+, $skipped} in $((SECONDS - started)) s"
}

# summarize [SKIPPED]: print the totals, and fail if anything did.
# shellcheck disable=SC2120 # the argument is optional
summarize() {
	local skipped=${1:-0}
	[ "$skipped" != 0 ] || skipped=''
	echo "$passed passed, $failed failed${skipped:+, $skipped skipped}"
	[ "$failed" = 0 ]
}
