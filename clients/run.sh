#!/usr/bin/env bash
# run.sh [NAME...]: test the client packages and the examples against a private server.
# A name is a folder of clients/ or examples/; the default is all of them.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/die.sh
source scripts/tally.sh

all=(python node ruby jdbc laravel npm-ids pgx prisma rust-postgres)
[ $# -gt 0 ] || set -- "${all[@]}"
for name in "$@"; do
	[[ " ${all[*]} " == *" $name "* ]] || die "There is no client \"$name\"; choose from: ${all[*]}"
done

# Only the server runs in the sandbox, whose user may be unable to read build/.  It stops
# when its input is closed.
coproc server { scripts/sandbox.sh --needs python3 clients/server.sh; }
sandbox=$! input=${server[1]}
trap 'eval "exec $input>&-" && wait "$sandbox"' EXIT
read -ru "${server[0]}" bindir settings || die "The server did not start."
unset "${!PG@}"

for name in "$@"; do
	echo "-- $name"
	tally_one env -S "$settings" PATH="$PATH:$bindir" clients/check.sh "$name" || echo "FAILED: $name"
done
summarize
