#!/usr/bin/env bash
# Checks what can be checked of the XCFramework without a Mac. Run it from the root of the checkout.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo "Without Xcode, the target says what it needs."
tools/bazel build //swift:xcframework >"$work/log" 2>&1 && exit 1
grep -m1 "needs a Mac" "$work/log"

echo "With a stand-in for xcrun, each slice would be compiled for its own system."
printf '#!/bin/sh\necho "/Xcode/$2"\n' >"$work/xcrun"
chmod +x "$work/xcrun"
PATH=$work:$PATH tools/bazel aquery --noshow_progress \
  'inputs("c_api/session.cc", mnemonic("CppCompile", deps(//swift:xcframework)))' >"$work/log"
diff <(grep -oP -- '--target=\K[\w.-]*apple[\w.-]*|/Xcode/\K(iphone|macos)\w+' "$work/log" |
  paste - - | LC_ALL=C sort -u) <(
  printf '%s\t%s\n' arm64-apple-ios16.3 iphoneos arm64-apple-ios16.3-simulator iphonesimulator \
    arm64-apple-macos13.3 macosx x86_64-apple-macos13.3 macosx
)
