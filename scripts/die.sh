# shellcheck shell=bash

# die MESSAGE: print it as an error, and end the script that sourced this.
die() {
	echo "$*" >&2
	exit 1
}
