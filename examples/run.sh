#!/usr/bin/env bash
# run.sh [NAME...]: install the clients, and run their examples against a private server.
# A name is a folder here; the default is all of them.
set -euo pipefail
cd "$(dirname "$0")/.."
source examples/needs.sh

all=(psycopg asyncpg sqlalchemy django rails jdbc node-postgres drizzle typeorm prisma pgx rust-postgres npm-ids)
[ $# -gt 0 ] || set -- "${all[@]}"

# check.sh finds a free port with Python.
packages=(python3)
for name in "$@"; do
	needed=$(packages_for "$name") || {
		echo "There is no example \"$name\"; choose from: ${all[*]}" >&2
		exit 2
	}
	read -ra list <<<"${needed//$'\n'/ }"
	packages+=("${list[@]}")
done
scripts/packages.sh "${packages[@]}"

# The sandbox's copy of the tree has neither node_modules nor build, so they go in as input.
export SANDBOX_INPUT=$kept/input
rm -rf "$SANDBOX_INPUT" && mkdir -p "$SANDBOX_INPUT"

for name in "$@"; do
	case $name in
	pgx) go_on_example build -o "$SANDBOX_INPUT/pgx" ;;
	rust-postgres)
		cargo_on_example build --quiet
		ln -sf "$kept/rust/target/debug/example" "$SANDBOX_INPUT/rust-postgres"
		;;
	*)
		[ -e "examples/$name/example.js" ] || continue
		install_node_modules
		ln -sf -t "$SANDBOX_INPUT" "$PWD/examples/node_modules"
		;;
	esac
done

exec scripts/sandbox.sh examples/check.sh "$@"
