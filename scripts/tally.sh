# shellcheck shell=bash
# Sourced by scripts that add up the results of other test commands.

passed=0 failed=0

# tally COMMAND...: run a command whose last counts, "N passed, N failed", are its total.
# Adds them to passed and failed, and leaves them in outcome with the time taken.
tally() {
	local started=$SECONDS status=0 log good bad skipped
	log=$(mktemp)
	"$@" 2>&1 </dev/null | tee "$log" || status=$?
	read -r good _ bad _ skipped < <(grep -E '^[0-9]+ passed, [0-9]+ failed' "$log" | tail -n 1) ||
		good=0 bad=0
	rm -f "$log"

	# A command that breaks down, or counts nothing, has failed.
	[[ $bad -gt 0 || ($status == 0 && $good -gt 0) ]] || bad=1

	passed=$((passed + good)) failed=$((failed + bad))
	# shellcheck disable=SC2034 # for the caller
	outcome="$good passed, $bad failed${skipped:+, $skipped} in $((SECONDS - started)) s"
}
