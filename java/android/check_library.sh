#!/usr/bin/env bash
# Builds the real Android library for x86-64 with NDK r27's compiler and C++ library, on glibc, and
# checks its imports. The `mrt` command of the same build is for running cases. It is optimised as
# the real one is, since that changes what it imports.
set -euo pipefail

ANDROID_NDK_HOME=$(tools/stand_ins/install.sh)/ndk
export ANDROID_NDK_HOME
tools/bazel build --noshow_progress --show_result=0 --config=stand_in_ndk \
  //java:android_x86_64_library //java:android_x86_64_command >&2

listed() { grep -v "^#" java/android/api21.txt | xargs -n1; }
imports=$(llvm-nm-19 -Duj bazel-bin/java/android_x86_64_library/libmrt_jni.so | cut -d@ -f1)
if grep -vxFf <(listed) <<<"$imports" >&2; then
  echo "Those are not in java/android/api21.txt. Add any that API 21 has, and avoid the rest." >&2
  exit 1
fi
