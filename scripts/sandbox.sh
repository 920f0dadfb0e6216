#!/usr/bin/env bash
# sandbox.sh [--released] [--in-memory] [--needs GROUP]... [--serve OPTIONS] COMMAND...
#
# Run COMMAND with a private PostgreSQL that has ksid installed, then remove it all.  It finds:
#
#   PATH         the private server's programs first
#   PG_CONFIG    what to build against
#   TMPDIR       where to put clusters; any still running at the end are stopped
#   KSID_INPUT   a readable copy of the folder $SANDBOX_INPUT, if that is set
#   KSID_OUTPUT  a folder whose contents end up in ./build
#   OLD_BINDIR   the programs of conda-forge's version $OLD_PG, with ksid, if that is set
#
# So that it can start servers, it runs in a copy of the source tree, and never as root.  With
# --serve it runs in the tree itself, and libpq leads to a server that has those options of postgres.
#
# With --released it also finds RELEASED_BINDIR, if git's history has the last release of ksid:
# a second copy of the same PostgreSQL, with that release.
#
# With --in-memory, TMPDIR is in /dev/shm if that has room: making clusters and databases
# there takes a fraction of the time.
#
# PG_CONFIG or PG chooses the server (see tasks.mk), unless FROM_DEBIAN holds a function of
# debian.sh and its arguments.  COPT adds compiler flags.
set -euo pipefail

cd "$(dirname "$0")/.."
source=$PWD

die() {
	echo "$*" >&2
	exit 1
}

clean_up() {
	local file pid
	while read -r file; do
		# After a crash the number in the file may be some other process's, so the command must match too.
		pid=$(pgrep -F "$file" -f "$box") || continue
		{ kill -QUIT "$pid" && timeout 10 tail --pid="$pid" -s 0.1 -f /dev/null; } || true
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
	micromamba create --quiet -y -p "$root" --override-channels -c conda-forge \
		"postgresql=$major" gcc_linux-64 sysroot_linux-64=2.17 >&2
	bindir=$root/bin pg_config=$root/bin/pg_config destdir=''
}

# install_server ROOT TREE MAJOR: with ksid built from TREE.  MAJOR is empty for a copy of
# the chosen server.  Sets bindir and pg_config.
install_server() {
	local root=$1 tree=$2 major=$3 extensions
	pg_config=$chosen
	if [ -n "$major" ]; then conda_installation "$root" "$major"; else mirror_installation "$root"; fi

	echo "Building ksid $("$tree/scripts/version.sh") for $("$pg_config" --version)" >&2
	make -s -C "$tree" PG_CONFIG="$pg_config" clean >&2
	PATH=$PATH:$bindir make -s -C "$tree" -j "$(getconf _NPROCESSORS_ONLN)" \
		PG_CONFIG="$pg_config" DESTDIR="$destdir" install >&2

	# pgTAP is plain SQL, so Debian's copy serves any server.
	extensions=$("$bindir/pg_config" --sharedir)/extension
	if [ ! -e "$extensions/pgtap.control" ] && [ -d /usr/share/postgresql ]; then
		find /usr/share/postgresql -path '*/extension/pgtap*' -exec ln -sf -t "$extensions" {} +
	fi
}

install_release() {
	local commit tree=$box/released-source
	commit=$(<test/release/released.commit)
	if ! [ -e .git ] || ! git cat-file -e "$commit" 2>/dev/null; then
		echo "The last release is not installed: this tree has no git history with commit $commit." >&2
		return
	fi
	mkdir "$tree"
	git archive "$commit" | tar -x --no-same-owner -C "$tree"

	# A released commit cannot be mended to please a newer compiler.
	COPT="${COPT:-} -Wno-error" install_server "$box/released" "$tree" "$major"
	export RELEASED_BINDIR=$bindir
}

groups=(build) released=false in_memory=false memory='' serve=''
while true; do
	case ${1:-} in
	--needs) groups+=("$2") && shift 2 ;;
	--serve) serve=$2 && shift 2 ;;
	--released) released=true && shift ;;
	--in-memory) in_memory=true && shift ;;
	*) break ;;
	esac
done

chosen=${PG_CONFIG:-pg_config} major=${PG:-}
[ "$major" != 19 ] || : "${FROM_DEBIAN:=server 19}" # conda-forge has none yet
read -ra from_debian <<<"${FROM_DEBIAN:-}"

# Debian's client packages bring pg_config and PGXS too, so look for a header.
if [[ -z $major && $chosen == pg_config ]] &&
	! [[ -e $(pg_config --includedir-server 2>/dev/null)/postgres.h && -x $(pg_config --bindir)/initdb ]]; then
	groups+=(server)
fi
scripts/packages.sh "${groups[@]}"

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

unset MAKEFLAGS MAKELEVEL MFLAGS FROM_DEBIAN RELEASED_BINDIR "${!PG@}"
umask 022
chmod 755 "$box" "$box/tmp/"

if [ ${#from_debian[@]} -gt 0 ]; then
	chosen=$(scripts/debian.sh "$box/debian" "${from_debian[@]}") major=''
elif [ -z "$major" ]; then
	chosen=$(command -v "$chosen") || die "Cannot find pg_config. Set PG_CONFIG to its path."
	[[ $chosen == /* ]] || chosen=$PWD/$chosen
	[ ! -d "$("$chosen" --bindir)/../conda-meta" ] || major=$("$chosen" --version | sed 's/[^0-9]*\([0-9]*\).*/\1/')
fi

# Status 1 only says that a folder changed meanwhile, as another command's output makes it do.
{ tar -c --exclude=./.git --exclude=./build --exclude=node_modules . || [ $? = 1 ]; } |
	tar -x --no-same-owner -C "$box/source"

if [ -n "${SANDBOX_INPUT:-}" ]; then
	export KSID_INPUT=$box/input
	cp -RL "$SANDBOX_INPUT/." "$KSID_INPUT"
fi
if [ -n "${OLD_PG:-}" ]; then
	install_server "$box/old" "$box/source" "$OLD_PG"
	export OLD_BINDIR=$bindir
fi
if $released; then install_release; fi
install_server "$box/pg" "$box/source" "$major"
export PATH=$bindir:$PATH PG_CONFIG=$pg_config TMPDIR=$box/tmp KSID_OUTPUT=$box/output

owner=$(id -u) as_owner=(env)
if [ "$owner" = 0 ]; then
	owner=nobody as_owner+=(-u CCACHE_DIR -u XDG_CACHE_HOME HOME="$box/tmp" USER=nobody LOGNAME=nobody
		setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi

if [ -n "$serve" ]; then
	export PGHOST=$TMPDIR/server PGDATA=$TMPDIR/server/data PGUSER=postgres PGDATABASE=postgres
	install -d -m 700 -o "$owner" "$PGHOST"
	cd "$PGHOST"
	"${as_owner[@]}" initdb --no-sync --no-locale -E UTF8 -U postgres --auth-local=trust --auth-host=scram-sha-256 >/dev/null
	"${as_owner[@]}" pg_ctl start --silent --log=log --options="-F -h '' -k $PGHOST $serve" || die "$(<log)"
	cd "$source" && "$@"
else
	chown -R "$owner" "$box"/{source,tmp/,input,output}

	# Folders only: conda's files are hard links into its cache.
	find "$box/pg" ${RELEASED_BINDIR:+"$box/released"} -type d -exec chown "$owner" {} +
	cd "$box/source" && "${as_owner[@]}" "$@"
fi
