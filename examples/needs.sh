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
	node-postgres | drizzle | npm-ids)
		usable node -e 'process.exit(parseInt(process.versions.node) >= 18 ? 0 : 1)' || echo nodejs
		command -v npm >/dev/null || echo npm
		;;
	*) return 1 ;;
	esac
}

# npm writes its own copy of the lock file when an installation is complete.
install_node_modules() {
	[ examples/node_modules/.package-lock.json -nt examples/package-lock.json ] ||
		(cd examples && npm ci --include=dev --ignore-scripts --no-audit --no-fund >&2)
}
