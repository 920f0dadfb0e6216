# shellcheck shell=bash
# Sourced by check.sh and test/test_lint.py, at the top of the tree: installs current versions of the
# languages and frameworks, from conda-forge, npm and Debian unstable, and keeps them.

kept=$PWD/build/clients debian=$PWD/scripts/debian.sh
export CHECKPOINT_DISABLE=1 PIP_DISABLE_PIP_VERSION_CHECK=1 npm_config_update_notifier=false
export npm_config_audit=false npm_config_fund=false

# once NAME COMMAND...: fill $kept/NAME by running COMMAND with that folder as its first argument,
# unless the same command has already succeeded.
once() {
	local dir=$kept/$1
	[ "$(cat "$dir.done" 2>/dev/null)" != "$*" ] || return 0
	echo "Installing $1 in build/clients" >&2
	rm -rf "$dir" "$dir.done" && mkdir -p "$kept"
	"$2" "$dir" "${@:3}" >&2 || exit
	echo "$*" >"$dir.done"
}

from_conda() {
	micromamba create --quiet -y -p "$1" --override-channels -c conda-forge "${@:2}"
}

# run_unstable NAME PROGRAM ARGUMENT...: it needs its release's C library, and so that release's loader.
run_unstable() {
	local loader=("$kept/$1"/usr/lib/*/ld-linux*.so.?)
	"${loader[0]}" --library-path "${loader[0]%/*}" "$kept/$1/usr/bin/$2" "${@:3}"
}

# Django uses psycopg 3 where it finds it, so the older environment has only psycopg2.
need_python() {
	local both=(alembic asyncpg django-filter djangorestframework greenlet pip psycopg2 pytest-django)
	once python-new from_conda python=3.13 django=6.0 sqlalchemy=2.1 psycopg mypy setuptools "${both[@]}"
	once python-old from_conda python=3.10 django=5.2 sqlalchemy=2.0 "${both[@]}"
}

# need_node FOLDER: npm writes its own copy of the lock file when an installation is complete.
need_node() {
	once node from_conda nodejs=24
	PATH=$PWD/$1/node_modules/.bin:$kept/node/bin:$PATH
	[ "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ] ||
		(cd "$1" && npm ci --include=dev --ignore-scripts --loglevel=error >&2)
}

run_ruby() (
	once ruby "$debian" unpack . ruby-activerecord ruby-pg
	folders=("$kept"/ruby/usr/lib/{,*-linux-*/}ruby/{vendor_ruby/?.*,vendor_ruby,?.*})
	gems=("$kept"/ruby/usr/{share,lib/*-linux-*}/rubygems-integration/* "$kept"/ruby/usr/lib/ruby/gems/*)
	IFS=:
	RUBYLIB="${folders[*]}" GEM_PATH="${gems[*]}" run_unstable ruby ruby "$@"
)

# Debian's autoloaders name each other by absolute paths.
with_php_paths() {
	"$debian" "$@" && find "$1/usr/share/php" -name '*autoload.php' -exec sed -i "s|'/usr/share/php|'$1/usr/share/php|g" {} +
}

run_php() {
	once php with_php_paths unpack . php-{cli,pgsql,illuminate-database,symfony-uid}
	run_unstable php "$(basename "$kept"/php/usr/bin/php?.?)" -n -d include_path="$kept/php/usr/share/php" \
		-d extension_dir="$(echo "$kept"/php/usr/lib/php/2*)" -dextension={ctype,mbstring,pdo,pdo_pgsql} "$@"
}

need_java() {
	command -v javac >/dev/null || scripts/packages.sh default-jdk-headless
	once jdbc "$debian" unpack jdbc libpostgresql-jdbc-java
}

# go_on_example COMMAND: with Debian's libraries, which need no network.
go_on_example() (
	once go from_conda go-nocgo
	once pgx "$debian" unpack '^golang-(github-(jackc|oklog)|golang-x-(crypto|sync|text))' \
		golang-github-{jackc-pgx-v5,oklog-ulid}-dev
	export GO111MODULE=off GOPATH=$kept/pgx/usr/share/gocode GOCACHE=$kept/pgx/cache CGO_ENABLED=0
	mkdir -p "$GOPATH/src/example" && cp examples/pgx/* "$GOPATH/src/example"
	export XDG_CONFIG_HOME=$kept/go/config
	"$kept/go/bin/go" telemetry off && "$kept/go/bin/go" "$1" example
)

# cargo_on_example COMMAND: the same for Rust, on a copy, since the lock file fits only Debian's
# crates.  Clippy is the example's compiler, so that one build serves both the lint and the test.
cargo_on_example() (
	once rust from_conda rust
	once crates "$debian" unpack ^librust- librust-tokio-postgres-dev
	cp -Rp examples/rust-postgres "$kept/crates" && cd "$kept/crates/rust-postgres" || exit
	export PATH=$kept/rust/bin:$PATH CARGO_HOME=$PWD/home
	RUSTC_WORKSPACE_WRAPPER=clippy-driver cargo "$1" --quiet --offline \
		--config 'source.crates-io.replace-with = "debian"' \
		--config "source.debian.directory = '$kept/crates/usr/share/cargo/registry'"
)
