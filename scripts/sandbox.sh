#!/usr/bin/env bash
# sandbox.sh [--released] [--in-memory] [--needs GROUP]... COMMAND...
#
# Run COMMAND with a private PostgreSQL that has ksid installed, then remove it all.
# The command runs in a copy of the source tree, and never as root.  It finds:
#
#   PATH         the private server's programs first
#   PG_CONFIG    what to build against
#   TMPDIR       where to put clusters; any still running at the end are stopped
#   KSID_INPUT   a readable copy of the file or folder $SANDBOX_INPUT, if that is set
#   KSID_OUTPUT  a folder whose contents end up in ./build
#   OLD_BINDIR   the programs of conda-forge's version $OLD_PG, with ksid, if that is set
#
# With --released it also finds RELEASED_BINDIR: a second copy of the same PostgreSQL, with
# the last release of ksid.  That is built from git's history.  It is unset without that, or
# if this PostgreSQL is too new for the release.
#
# With --in-memory, TMPDIR is in /dev/shm if that has room: making clusters and databases
# there takes a fraction of the time.
#
# PG_CONFIG or PG chooses the server (see tasks.mk), and COPT adds compiler flags.
set -euo pipefail

invoked_in=$PWD
cd "$(dirname "$0")/.."
source=$PWD

die() {
	echo "$*" >&2
	exit 1
}

# Print a step's output only if it fails.
quietly() {
	"$@" >"$box/step.log" 2>&1 || {
		cat "$box/step.log" >&2
		return 1
	}
}

clean_up() {
	local file pid
	while read -r file; do
		pid=$(head -n 1 "$file")

		# After a crash the number in the file may be some other process's.
		if [[ $(ps -o args= -p "$pid" 2>/dev/null) == *"$box"* ]] && kill -QUIT "$pid"; then
			for _ in {1..100}; do
				kill -0 "$pid" 2>/dev/null || break
				sleep 0.1
			done
		fi
	done < <(find "$box/tmp/" -name postmaster.pid)

	if [ -n "$(ls -A "$box/output")" ]; then
		mkdir -p "$source/build" && cp -R "$box/output/." "$source/build"
	fi
	chmod -R u+w "$box/input"
	rm -rf "$box" ${memory:+"$memory"}
}

# Containers often have a small /dev/shm, or one that may hold no programs.
memory_is_usable() {
	local free options
	read -r free options < <(findmnt -bno AVAIL,OPTIONS /dev/shm 2>/dev/null | tail -n 1) &&
		[[ -w /dev/shm && $free -ge $((4 << 30)) && $options != *noexec* ]]
}

# PostgreSQL finds its files relative to its programs.  So copy those, and link the
# rest under the same paths.
mirror_installation() {
	local root=$1 dir program
	bindir=$root$("$pg_config" --bindir)
	mkdir -p "$bindir"
	for program in postgres initdb psql pgbench createdb vacuumdb pg_{ctl,config,dump,dumpall,restore} \
		pg_{upgrade,basebackup,controldata,resetwal,isready}; do
		cp "${bindir#"$root"}/$program" "$bindir"
	done
	for dir in "$("$pg_config" --pkglibdir)" "$("$pg_config" --sharedir)"; do
		mkdir -p "$root$dir"
		cp -Rsn "$dir/." "$root$dir"
	done
	find "$root" -type l -name 'ksid*' -delete

	[[ $("$bindir/pg_config" --sharedir) == "$root"/* ]] ||
		die "This PostgreSQL cannot be relocated. Use make install and make installcheck instead."
	destdir=$root
}

# Conda's builds cannot be relocated, but a new environment takes seconds.
conda_installation() {
	local root=$1 major=$2
	command -v micromamba >/dev/null || die "PostgreSQL $major comes from conda-forge, which needs micromamba."
	quietly micromamba create -y -p "$root" --override-channels -c conda-forge \
		"postgresql=$major" gcc_linux-64 sysroot_linux-64=2.17
	bindir=$root/bin pg_config=$root/bin/pg_config destdir=''
}

# install_server ROOT TREE MAJOR: with ksid built from TREE.  MAJOR is empty for a copy of
# the chosen server.  Sets bindir and pg_config.
install_server() {
	local root=$1 tree=$2 major=$3 extensions
	pg_config=$chosen
	if [ -n "$major" ]; then conda_installation "$root" "$major"; else mirror_installation "$root"; fi

	echo "Building ksid $("$tree/scripts/version.sh") for $("$pg_config" --version)" >&2
	quietly make -s -C "$tree" PG_CONFIG="$pg_config" clean
	PATH=$PATH:$bindir quietly make -s -C "$tree" -j "$(getconf _NPROCESSORS_ONLN)" \
		PG_CONFIG="$pg_config" DESTDIR="$destdir" install

	# pgTAP is plain SQL, so Debian's copy serves any server.
	extensions=$("$bindir/pg_config" --sharedir)/extension
	if [ ! -e "$extensions/pgtap.control" ] && [ -d /usr/share/postgresql ]; then
		find /usr/share/postgresql -path '*/extension/pgtap*' -exec ln -sf -t "$extensions" {} +
	fi
}

install_release() {
	local commit server tree=$box/released-source
	commit=$(<test/release/released.commit)
	if ! [ -e .git ] || ! git cat-file -e "$commit" 2>/dev/null; then
		echo "The last release is not installed: this tree has no git history with commit $commit." >&2
		return
	fi
	mkdir "$tree"
	git archive "$commit" | tar -x --no-same-owner -C "$tree"

	server=${major:-$("$chosen" --version | sed 's/[^0-9]*\([0-9]*\).*/\1/')}
	if ! grep '^supported=' "$tree/test/matrix.sh" | grep -qw "$server"; then
		echo "The last release is not installed: it does not support PostgreSQL $server." >&2
		return
	fi

	# A released commit cannot be mended to please a newer compiler.
	COPT="${COPT:-} -Wno-error" install_server "$box/released" "$tree" "$major"
	export RELEASED_BINDIR=$bindir
}

groups=(build) released=false in_memory=false memory=''
while true; do
	case ${1:-} in
	--needs) groups+=("$2") && shift 2 ;;
	--released) released=true && shift ;;
	--in-memory) in_memory=true && shift ;;
	*) break ;;
	esac
done

input=${SANDBOX_INPUT:-}
[[ -z $input || $input == /* ]] || input=$invoked_in/$input
[[ -z $input || -r $input ]] || die "Cannot read $SANDBOX_INPUT."

pg_config=${PG_CONFIG:-pg_config}
major=${PG:-}

# Debian's client packages bring pg_config and PGXS too, so look for a header.
if [[ -z $major && $pg_config == pg_config ]] &&
	! [[ -e $(pg_config --includedir-server 2>/dev/null)/postgres.h && -x $(pg_config --bindir)/initdb ]]; then
	groups+=(server)
fi
scripts/packages.sh "${groups[@]}"

if [ -z "$major" ]; then
	pg_config=$(command -v "$pg_config") || die "Cannot find pg_config. Set PG_CONFIG to its path."
	[[ $pg_config == /* ]] || pg_config=$PWD/$pg_config
	if [ -d "$("$pg_config" --bindir)/../conda-meta" ]; then
		major=$("$pg_config" --version | sed 's/[^0-9]*\([0-9]*\).*/\1/')
	fi
fi

# Not under TMPDIR: the path must be short enough for a socket, and open to "nobody".
box=$(mktemp -d /tmp/ksid.XXXXXX)
mkdir "$box"/{source,input,output}
if $in_memory && memory_is_usable; then
	memory=$(mktemp -d /dev/shm/ksid.XXXXXX)
	ln -s "$memory" "$box/tmp"
else
	mkdir "$box/tmp"
fi
trap clean_up EXIT
trap 'exit 1' TERM HUP
trap : INT # psql takes Ctrl-C for itself; anything else dies of it, and ends this too

unset MAKEFLAGS MAKELEVEL MFLAGS RELEASED_BINDIR "${!PG@}"
umask 022
chmod 755 "$box" "$box/input"

# Status 1 only says that a folder changed meanwhile, as another command's output makes it do.
{ tar -c --exclude=./.git --exclude=./build --exclude=node_modules . || [ $? = 1 ]; } |
	tar -x --no-same-owner -C "$box/source"

if [ -n "$input" ]; then
	export KSID_INPUT=$box/input/${input##*/}
	cp -RL "$input" "${KSID_INPUT%/}"
fi
chosen=$pg_config
if [ -n "${OLD_PG:-}" ]; then
	install_server "$box/old" "$box/source" "$OLD_PG"
	export OLD_BINDIR=$bindir
fi
if $released; then install_release; fi
install_server "$box/pg" "$box/source" "$major"

export PATH=$bindir:$PATH PG_CONFIG=$pg_config TMPDIR=$box/tmp KSID_OUTPUT=$box/output
cd "$box/source"

if [ "$(id -u)" = 0 ]; then
	chown -R nobody "$box"/{source,tmp/,input,output}

	# Folders only: conda's files are hard links into its cache.
	find "$box/pg" ${RELEASED_BINDIR:+"$box/released"} -type d -exec chown nobody {} +
	HOME=$box/tmp USER=nobody LOGNAME=nobody \
		env -u CCACHE_DIR -u XDG_CACHE_HOME setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"
else
	"$@"
fi
