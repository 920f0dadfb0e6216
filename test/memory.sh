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

# The tests start their own servers, with the first "postgres" in PATH.
cat >"$work/postgres" <<END
#!/bin/sh
LD_PRELOAD="$preload" exec "$(command -v postgres)" "\$@"
END
chmod +x "$work/postgres"

PATH=$work:$PATH test/pytest.sh test/unit test/server/test_{regress,pgtap,boundaries,differential,rewrite}.py \
	test/server/feed/test_{changed_tables,stamp}.py

# A report counts even if no test noticed it.
! grep -sh -A 25 -E 'ERROR: AddressSanitizer|runtime error:' "$KSID_OUTPUT"/sanitizer.*
