#!/usr/bin/env bash
# test.sh SWIFT TARBALL: runs the tests and the example against the C package, as a user would.
set -euo pipefail

swift=$1
tar -C "$TEST_TMPDIR" -xf "$2"
cp -RL swift testdata "$TEST_TMPDIR"
cd "$TEST_TMPDIR"
lib=$(echo "$PWD"/mrt-*/lib)
export HOME=$PWD PKG_CONFIG_PATH=$lib/pkgconfig LD_LIBRARY_PATH=$lib

"$swift" test --package-path swift -Xswiftc -warnings-as-errors
[[ $(swift/.build/debug/Classify testdata/digits/digits.ptl) == "class 7" ]]
