# shellcheck shell=bash
# Sourced by run.sh and lint.sh, at the top of the tree: installs what the examples need.

# As root, the sandbox runs as "nobody", who cannot reach programs under /root.
usable() {
	if [ "$(id -u)" = 0 ]; then
		set -- setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups env "$@"
	fi
	(cd / && "$@" >/dev/null 2>&1)
}

# The Debian packages that one example needs. Fails if there is no such example.
packages_for() {
	case $1 in
	psycopg | asyncpg) echo "python3-$1" ;;
	sqlalchemy | django) echo "python3-$1 python3-psycopg2" ;;
	jdbc)
		echo libpostgresql-jdbc-java
		usable javac --release 11 --version || echo default-jdk-headless
		;;
	node-postgres | drizzle | typeorm | prisma | npm-ids)
		usable node -e 'process.exit(parseInt(process.versions.node) >= 18 ? 0 : 1)' || echo nodejs
		command -v npm >/dev/null || echo npm
		;;
	rails) echo ruby-activerecord ruby-pg ;;
	pgx) echo golang-go ;;
	rust-postgres) echo cargo librust-tokio-postgres-dev ;;
	*) return 1 ;;
	esac
}

# npm writes its own copy of the lock file when an installation is complete.
install_node_modules() {
	[ examples/node_modules/.package-lock.json -nt examples/package-lock.json ] ||
		(cd examples && npm ci --include=dev --ignore-scripts --no-audit --no-fund >&2)
}

# What is fetched or compiled for Go and Rust is kept here between runs.
kept=$PWD/build/examples

# Installed, these would bring fifty more packages for pgx's logging adapters, and could upgrade
# systemd.  They are only source code, so unpack them instead.
unpack_pgx() {
	local debs=$kept/go.partial deb
	[ ! -d "$kept/go" ] || return 0
	rm -rf "$debs" && mkdir -p "$debs"
	(cd "$debs" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download \
		golang-github-jackc-{pgx-v4,pgconn,pgtype,pgio,pgpassfile,pgservicefile}-dev \
		golang-github-jackc-{pgproto3,chunkreader}-v2-dev \
		golang-golang-x-{crypto,text}-dev golang-github-oklog-ulid-dev) || return
	for deb in "$debs"/*.deb; do dpkg-deb -x "$deb" "$debs" || return; done
	mv "$debs/usr/share/gocode" "$kept/go" && rm -r "$debs"
}

# go_on_example COMMAND [OPTION...]: with Debian's Go and libraries, which need no network.
go_on_example() {
	unpack_pgx && rm -rf "$kept/go/src/example" && cp -R examples/pgx "$kept/go/src/example" &&
		GO111MODULE=off GOPATH=$kept/go CGO_ENABLED=0 /usr/bin/go "$@" example
}

# cargo_on_example COMMAND [OPTION...]: the same for Rust.  It works on a copy, since the lock
# file that it writes fits only this machine's packages.
cargo_on_example() (
	mkdir -p "$kept/rust/.cargo" && cp -Rp examples/rust-postgres/. "$kept/rust" && cd "$kept/rust" || exit
	rm -f Cargo.lock
	printf '%s\n' 'source.crates-io.replace-with = "debian"' \
		'source.debian.directory = "/usr/share/cargo/registry"' >.cargo/config.toml
	PATH=/usr/bin:$PATH CARGO_HOME=$PWD/.cargo CARGO_TARGET_DIR=target cargo "$@"
)
