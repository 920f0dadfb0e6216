#!/usr/bin/env bash
# run.sh [NAME...]: install the clients, and run their examples against a private server.
# A name is a folder here; the default is all of them.
set -euo pipefail
cd "$(dirname "$0")/.."
source examples/needs.sh

all=(psycopg asyncpg sqlalchemy django jdbc node-postgres drizzle npm-ids)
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

# The sandbox leaves node_modules out of its copy of the tree, so hand it over as input.
export SANDBOX_INPUT=''
for name in "$@"; do
	if [ -e "examples/$name/example.js" ]; then
		install_node_modules
		SANDBOX_INPUT=examples/node_modules
	fi
done

exec scripts/sandbox.sh examples/check.sh "$@"
