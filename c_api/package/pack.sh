#!/usr/bin/env bash
# pack.sh TARBALL VERSION STRIP HEADER SHARED STATIC COMMAND LEGAL_FILE...
set -euo pipefail

tarball=$1 version=$2 strip=$3 header=$4 shared=$5 static=$6 command=$7
soname=$(basename "$shared")
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root=$stage/mrt-$version

mkdir -p "$root"/{bin,include,lib/pkgconfig,lib/cmake/mrt}
cp "$header" "$root/include"
"$(dirname "$0")/../../libtorch/install.sh" "$root/include/mrt-libtorch"
install -m 644 "${@:8}" "$root"
cp "$static" "$root/lib"
"$strip" -o "$root/bin/mrt" "$command"
"$strip" -o "$root/lib/$soname.$version" "$shared"
ln -s "$soname.$version" "$root/lib/$soname"
ln -s "$soname" "$root/lib/libmrt.so"
touch "$root/WORKSPACE"
for file in BUILD lib/pkgconfig/mrt{,-libtorch}.pc lib/cmake/mrt/mrt-config{,-version}.cmake; do
  sed "s/@VERSION@/$version/; s/@SONAME@/$soname/" "$(dirname "$0")/${file##*/}.in" >"$root/$file"
done
chmod -R u=rwX,go=rX "$root"
chmod -x "$root/include/mrt.h" "$root/lib/libmrt.a"
tar -C "$stage" --sort=name --mtime=2020-01-01Z --owner=0 --group=0 --numeric-owner \
  -c "mrt-$version" | gzip -n >"$tarball"
