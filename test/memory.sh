#!/usr/bin/env bash
# The tests behind "make test-memory": the core, and then the library inside a server,
# built with AddressSanitizer and UndefinedBehaviorSanitizer.  Any report is a failure.
#
# The server itself is not instrumented, and palloc() carves its chunks out of large
# blocks.  So an overrun of the stack or of a global is seen, but not one within a block.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ "${1:-}" != --in-sandbox ]; then
	COPT="${COPT:-} -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer" \
		exec scripts/sandbox.sh --in-memory --needs test test/memory.sh --in-sandbox
fi
source scripts/server.sh
source scripts/tally.sh

runtime=$(ldd ksid.so | awk '$1 ~ /^libasan/ { print $3 }')
[ -e "$runtime" ] || {
	echo "The library was not linked with GCC's libasan." >&2
	exit 1
}

# The server frees little before it exits, and the core allocates nothing.
export ASAN_OPTIONS=detect_leaks=0:log_path=$KSID_OUTPUT/sanitizer
export UBSAN_OPTIONS=print_stacktrace=1:log_path=$KSID_OUTPUT/sanitizer

# The runtime must be loaded first, and must also start first: if another library's
# constructor sets it off from inside newlocale(), the server hangs in setlocale().
work=$(mktemp -d)
echo 'int unused;' | gcc -xc -shared -fPIC -fsanitize=address -Wl,-z,initfirst -o "$work/first.so" -
preload="$runtime $work/first.so"

# The pytest suite starts its own servers, with the first "postgres" in PATH.
cat >"$work/postgres" <<END
#!/bin/sh
LD_PRELOAD="$preload" exec "$(command -v postgres)" "\$@"
END
chmod +x "$work/postgres"

timeout -s KILL 30 "$work/postgres" --version
LD_PRELOAD=$preload start_server jit=off

tally test/run.sh unit regress pgtap
PATH=$work:$PATH tally test/pytest.sh test/server/test_{boundaries,differential,rewrite}.py

# A report counts even if no test noticed it.  GCC's UBSan writes to the server's log.
log=$(mktemp)
grep -shE -A 25 'ERROR: AddressSanitizer|runtime error:' \
	"$KSID_OUTPUT"/sanitizer.* "$PGHOST/server.log" >"$log" || true
if [ -s "$log" ]; then
	head -n 100 "$log"
	failed=$((failed + 1))
fi

summarize
