#!/usr/bin/env bash
# run.sh JAVA TARBALL: what a call through each language costs, and what it adds to one through C.
set -euo pipefail

here=benchmarks/bindings
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
if command -v swift >/dev/null; then
  tar -C "$stage" --strip-components=1 -xf "$2"
  cp -RL --parents swift $here/overhead "$stage"
  PKG_CONFIG_PATH=$stage/lib/pkgconfig \
    swift build -c release --package-path "$stage/$here/overhead" >&2
fi

{
  $here/c
  "$1" -cp java/mrt.jar:java/mrt-pytorch.jar:$here/java.jar Overhead
  "$BUILD_WORKSPACE_DIRECTORY/tools/python" $here/overhead.py
  ! command -v swift >/dev/null ||
    LD_LIBRARY_PATH=$stage/lib "$stage/$here/overhead/.build/release/Overhead"
} | awk -F'|' '
  BEGIN { print "| µs | An int | A tensor | From array to array |\n|---|---|---|---|" }
  {
    printf "| %s |", $1
    for (i = 2; i <= NF; ++i) {
      if (NR == 1) c[i] = $i
      printf NR == 1 ? " %.2f |" : " %.2f (+%.2f) |", $i / 1000, ($i - c[i]) / 1000
    }
    print ""
  }'
