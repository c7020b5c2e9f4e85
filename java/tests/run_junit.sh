#!/usr/bin/env bash
# run_junit.sh JAVA ARGUMENTS...: -Xcheck:jni only warns of most faults, and those must fail too.
set -euo pipefail

"$1" -Xcheck:jni -ea -Djava.io.tmpdir="$TEST_TMPDIR" "${@:2}" 2>&1 | tee "$TEST_TMPDIR/log"
! grep -qiP '(?<!mrt: )warning' "$TEST_TMPDIR/log"
