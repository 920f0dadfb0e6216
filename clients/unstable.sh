#!/usr/bin/env bash
# unstable.sh ROOT PROGRAM [ARGUMENT...]: run a program of Debian unstable from the packages that
# are unpacked in ROOT.  It needs that release's C library, and so that release's loader.
set -euo pipefail
usr=$1/usr arch=$(gcc -print-multiarch)

if [[ $2 == ruby ]]; then
	folders=("$usr"/lib/{,"$arch"/}ruby/{vendor_ruby/?.*,vendor_ruby,?.*})
	gems=("$usr"/{share,lib/"$arch"}/rubygems-integration/* "$usr"/lib/ruby/gems/*)
	IFS=:
	export RUBYLIB="${folders[*]}" GEM_PATH="${gems[*]}"
fi
exec "$usr/lib/$arch"/ld-linux*.so.? --library-path "$usr/lib/$arch" "$usr/bin/$2" "${@:3}"
