#!/usr/bin/env bash
# check.sh NAME...: the half of run.sh that runs inside sandbox.sh.
#
# An example checks its own results.  Its plans are checked here, from the server's log:
# an EXPLAIN in the example would not be the statement that the client really sends.
set -euo pipefail
source scripts/server.sh

passed=0 failed=0
log=$TMPDIR/plans.log

# JDBC cannot use a Unix socket.  Anyone on this machine can reach a port, so ask for a password.
listen_on_loopback() {
	local password port
	password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
	port=$(/usr/bin/python3 -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1])')

	psql -Xq <<<"ALTER ROLE postgres PASSWORD '$password'"
	echo 'host all all 127.0.0.1/32 scram-sha-256' >"$PGDATA/pg_hba.conf"
	printf '%s\n' "listen_addresses='127.0.0.1'" "port=$port" >>"$PGDATA/postgresql.conf"
	pg_ctl --silent --wait --log="$log" restart
	export PGHOST=127.0.0.1 PGPORT=$port PGPASSWORD=$password
}

run_example() {
	case $1 in
	jdbc) java -cp /usr/share/java/postgresql.jar examples/jdbc/JdbcExample.java ;;
	psycopg | asyncpg | sqlalchemy | django) /usr/bin/python3 "examples/$1/$1_example.py" ;;
	rails) /usr/bin/ruby examples/rails/example.rb ;;
	pgx | rust-postgres) "$KSID_INPUT/$1" ;;
	*) node "examples/$1/example.js" ;;
	esac
}

# check DESCRIPTION COMMAND...
check() {
	if "${@:2}"; then
		echo "ok      $1"
		passed=$((passed + 1))
	else
		echo "FAILED  $1"
		failed=$((failed + 1))
	fi
}

run_and_read_plans() {
	local start ordered=0
	[[ $1 != django && $1 != sqlalchemy ]] || ordered=1
	start=$(wc -c <"$log")
	run_example "$1" && tail -c "+$((start + 1))" "$log" | awk -v ordered="$ordered" -f examples/plans.awk
}

ln -s "$KSID_INPUT/node_modules" examples/node_modules
unset PYTHONOPTIMIZE # it would skip the examples' assertions

start_server session_preload_libraries=auto_explain auto_explain.log_min_duration=0
listen_on_loopback
psql -Xq -v ON_ERROR_STOP=1 -f examples/schema.sql

# A statement that is prepared and used often ends up with a generic plan.
for name in "$@"; do
	if [ "$name" = npm-ids ]; then
		check "$name" run_example "$name"
		continue
	fi
	for plans in custom generic; do
		psql -Xq -c "ALTER DATABASE postgres SET plan_cache_mode = force_${plans}_plan"
		check "$name, $plans plans" run_and_read_plans "$name"
	done
done

echo "$passed passed, $failed failed"
[ "$failed" = 0 ]
