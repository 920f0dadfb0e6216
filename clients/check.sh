#!/usr/bin/env bash
# check.sh NAME: test one client against the server that the PG* variables name.
# A package is built, and then installed and tested in a temporary folder, as its users have it.
set -euo pipefail
cd "$(dirname "$0")/.."
source clients/needs.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

test_python() {
	local env python
	need_python
	cp -R clients/python "$work/source"
	"$kept/python-new/bin/pip" -q wheel --no-index --no-build-isolation -w "$work" "$work/source"
	for env in new old; do
		python=$kept/python-$env/bin/python
		cp -R clients/python/tests "$work/$env"
		"$python" -m pip -q install --root-user-action=ignore --no-index -t "$work/site-$env" "$work"/*.whl
		(cd "$work/$env" && PYTHONPATH=$work/site-$env "$python" -m pytest -q)
	done
}

test_node() {
	need_node clients/node
	(cd clients/node && npm pack --loglevel=error --pack-destination "$work")

	# Node looks for the frameworks in the folders above the application's.
	ln -s "$PWD/clients/node/node_modules" "$work"
	cp -R clients/node/test "$work/app" && cd "$work/app"
	echo '{}' >package.json
	npm install --offline --legacy-peer-deps --loglevel=error ../ksid-*.tgz
	tsc
	node --test --test-concurrency=1 --test-timeout=300000 ./*.test.?js
}

test_ruby() {
	export GEM_HOME=$work/gems
	run_ruby "$kept/ruby/usr/bin/gem" -C clients/ruby build --silent -o "$work/ksid.gem" ksid.gemspec
	cp -R clients/ruby/test "$work" && cd "$work"
	run_ruby "$kept/ruby/usr/bin/gem" install --local --no-document ksid.gem

	# rbs/test holds each call to the types in sig/.
	RBS_TEST_TARGET='Ksid,Ksid::PublicId' RBS_TEST_OPT='-r ksid' RBS_TEST_LOGLEVEL=error \
		run_ruby -r rbs/test/setup test/ksid_test.rb
}

# An example checks its own results.
test_example() {
	export PGDATABASE=example_$$
	createdb && psql -Xq -v ON_ERROR_STOP=1 -f examples/schema.sql
	case $1 in
	jdbc) need_java && java -cp "$kept/jdbc/usr/share/java/postgresql.jar" examples/jdbc/*.java ;;
	pgx) go_on_example run ;;
	rust-postgres) cargo_on_example run ;;
	npm-ids) need_node examples && node examples/npm-ids/example.js ;;
	prisma)
		need_node examples

		# Only migrations use the native engine, which Prisma downloads unless it is given one.
		PRISMA_SCHEMA_ENGINE_BINARY=/bin/false prisma generate --no-hints --schema examples/prisma/schema.prisma
		node examples/prisma/example.js
		;;
	laravel)
		printf '<?php require "%s/autoload.php"; ?>' Illuminate/Database Symfony/Component/Uid >"$work/load.php"
		run_php -d auto_prepend_file="$work/load.php" examples/laravel/example.php
		;;
	*) echo "Nothing here runs the example $1." >&2 && exit 1 ;;
	esac
}

if [ -d "clients/$1" ]; then "test_$1"; else test_example "$1"; fi
