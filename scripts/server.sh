# shellcheck shell=bash
# Sourced by commands that run inside sandbox.sh, which stops the server again.

# start_server [SETTING=VALUE ...]: start a throw-away server and point libpq at it.
start_server() {
	local dir
	dir=$(mktemp -d)
	export PGHOST=$dir PGUSER=postgres PGDATABASE=postgres PGDATA=$dir/data

	initdb --no-sync --no-locale --encoding=UTF8 --auth=trust --username=postgres >/dev/null
	printf '%s\n' "listen_addresses=''" "unix_socket_directories='$dir'" fsync=off "$@" \
		>>"$PGDATA/postgresql.conf"
	pg_ctl --silent --wait --log="$dir/server.log" start || {
		cat "$dir/server.log" >&2
		return 1
	}
}
