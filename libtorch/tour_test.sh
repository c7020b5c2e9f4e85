#!/usr/bin/env bash
# tour_test.sh TARBALL CMAKE: builds the tour as C++14 against the C package, as a user would, with
# the tools in $FIRST_PATH, or beside CMAKE.
set -euo pipefail

PATH=${FIRST_PATH:+$FIRST_PATH:}$(dirname "$(realpath "$2")"):$PATH
tar -C "$TEST_TMPDIR" -xf "$1"
lib=$(echo "$TEST_TMPDIR"/mrt-*/lib)
export PKG_CONFIG_PATH=$lib/pkgconfig LD_LIBRARY_PATH=$lib
read -ra flags < <(pkg-config --cflags --libs mrt-libtorch)

c++ -std=c++14 -Wall -Wextra -Werror libtorch/tour.cc "${flags[@]}" -o "$TEST_TMPDIR/tour"
"$TEST_TMPDIR/tour" testdata/models | diff libtorch/tour.txt -
echo '#include <Libtorch-Lite/Libtorch-Lite.h>' |
  c++ -std=c++20 -fsyntax-only -x c++ "${flags[@]}" -
