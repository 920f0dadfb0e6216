#!/usr/bin/env bash
# Write ksid-VERSION.zip, the source archive for PGXN, from the last commit.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/die.sh

[ -e .git ] || die "The archive is made from a commit, so this needs a git clone."
git diff --quiet HEAD -- ksid.control || die "Commit ksid.control first: it names the archive."
git diff --quiet HEAD || echo "Changes that are not committed are left out." >&2

name=ksid-$(scripts/version.sh)
git archive --format=zip --prefix="$name/" --output="$name.zip" HEAD
echo "Wrote $name.zip"
