#!/usr/bin/env bash
# Puts CMrt.xcframework beside Package.swift, from the archives that Bazel has built.
set -euo pipefail

output=$BUILD_WORKSPACE_DIRECTORY/swift/CMrt.xcframework
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# The module gets a folder of its own, since Xcode merges the headers of all of an app's libraries.
mkdir -p "$stage"/{device,simulator,macos,include/CMrt}
cp swift/Sources/CMrt/* "$stage/include/CMrt"
cp swift/ios_arm64/libmrt.a "$stage/device"
cp swift/ios_simulator_arm64/libmrt.a "$stage/simulator"
xcrun lipo -create swift/macos_{arm64,x86_64}/libmrt.a -output "$stage/macos/libmrt.a"
chmod -R u+w "$stage"

slices=()
for slice in device simulator macos; do
  slices+=(-library "$stage/$slice/libmrt.a" -headers "$stage/include")
done
xcrun xcodebuild -create-xcframework "${slices[@]}" -output "$stage/CMrt.xcframework"
rm -rf "$output"
mv "$stage/CMrt.xcframework" "$output"
echo "Wrote $output"
