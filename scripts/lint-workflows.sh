#!/usr/bin/env bash
# Check the GitHub workflows with actionlint, from conda-forge if it is not installed.
set -euo pipefail
cd "$(dirname "$0")/.."

# The source archive has no workflows.
[ -d .github ] || exit 0

if ! command -v actionlint >/dev/null; then
	command -v micromamba >/dev/null || {
		echo "Checking the workflows needs actionlint, or micromamba to fetch it." >&2
		exit 1
	}
	environment=$(mktemp -d)
	trap 'rm -rf "$environment"' EXIT
	micromamba create --quiet -y -p "$environment/env" --override-channels -c conda-forge actionlint >&2
	PATH=$PATH:$environment/env/bin
fi
actionlint .github/workflows/*.yml
