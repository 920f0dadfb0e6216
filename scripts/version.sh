#!/usr/bin/env bash
# Print the extension's version, which is written only in ksid.control.
set -euo pipefail
sed -n "s/^default_version = '\(.*\)'/\1/p" "$(dirname "$0")/../ksid.control"
