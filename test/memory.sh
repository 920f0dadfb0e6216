#!/usr/bin/env bash
# memory.sh COMMAND...: inside sandbox.sh, run tests against a library that was built with
# AddressSanitizer and UndefinedBehaviorSanitizer.  Any report is a failure.
#
# The server itself is not instrumented, and palloc() carves its chunks out of large
# blocks.  So an overrun of the stack or of a global is seen, but not one within a block.
set -euo pipefail

runtime=$(ldd ksid.so | awk '$1 ~ /^libasan/ { print $3 }')
: "${runtime:?the library was not linked with the libasan of GCC}"

# The server frees little before it exits, and the core allocates nothing.
export ASAN_OPTIONS=detect_leaks=0:log_path=$KSID_OUTPUT/sanitizer
export UBSAN_OPTIONS=print_stacktrace=1:log_path=$KSID_OUTPUT/sanitizer

# The runtime must be loaded first, and must also start first: if another library's
# constructor sets it off from inside newlocale(), the server hangs in setlocale().
echo 'int unused;' | gcc -xc -shared -fPIC -fsanitize=address -Wl,-z,initfirst -o "$TMPDIR/first.so" -
SERVER_PRELOAD="$runtime $TMPDIR/first.so" "$@"

# A report counts even if no test noticed it.
! grep -sh -A 25 -E 'ERROR: AddressSanitizer|runtime error:' "$KSID_OUTPUT"/sanitizer.*
