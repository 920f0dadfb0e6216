#!/usr/bin/env bash
# Run by run.sh inside sandbox.sh: start a server, print the folder of its programs and the
# variables that lead to it, and keep it until standard input ends.
set -euo pipefail
source scripts/server.sh

# JDBC cannot use a Unix socket.  Anyone on this machine can reach a port, so ask for a password.
password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
port=$(/usr/bin/python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')

start_server password_encryption=scram-sha-256
psql -Xq <<<"ALTER ROLE postgres PASSWORD '$password'"
echo 'host all all 127.0.0.1/32 scram-sha-256' >"$PGDATA/pg_hba.conf"
printf '%s\n' "listen_addresses='127.0.0.1'" "port=$port" >>"$PGDATA/postgresql.conf"
pg_ctl --silent --wait --log="$TMPDIR/server.log" restart

echo "${PATH%%:*} PGHOST=127.0.0.1 PGPORT=$port PGUSER=postgres PGDATABASE=postgres PGPASSWORD=$password"
cat >/dev/null
