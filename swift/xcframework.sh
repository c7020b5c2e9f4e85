#!/usr/bin/env bash
# xcframework.sh LEGAL_FILES [FOLDER]: puts CMrt.xcframework there, or else beside Package.swift,
# from the archives that Bazel has built.
set -euo pipefail

read -ra legal <<<"$1"
output=${2:-$BUILD_WORKSPACE_DIRECTORY/swift}/CMrt.xcframework
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
framework=$stage/CMrt.xcframework

# The module gets a folder of its own, since Xcode merges the headers of all of an app's libraries.
libtorch/install.sh "$stage/Headers"
mkdir "$stage/Headers/CMrt"
cp c_api/mrt.h "$stage/Headers/CMrt"
echo '#include "CMrt/mrt.h"' >"$stage/Headers/mrt.h"
printf 'module CMrt {\n  header "mrt.h"\n  export *\n}\n' >"$stage/Headers/CMrt/module.modulemap"

# slice PLATFORM VARIANT: adds it, for the CPUs that were built, and prints its entry of the list.
slice() {
  local platform=$1 variant=$2 name
  local archives=("swift/$platform${variant:+_$variant}"_[ax]*64/libmrt.a)
  local cpus=("${archives[@]%/*}")
  cpus=("${cpus[@]#"swift/$platform${variant:+_$variant}_"}")
  name=$platform-$(IFS=_ && echo "${cpus[*]}")${variant:+-$variant}
  mkdir -p "$framework/$name"
  xcrun lipo -create "${archives[@]}" -output "$framework/$name/libmrt.a"
  cp -R "$stage/Headers" "$framework/$name"
  cat <<END
    <dict>
      <key>LibraryIdentifier</key><string>$name</string>
      <key>LibraryPath</key><string>libmrt.a</string>
      <key>HeadersPath</key><string>Headers</string>
      <key>SupportedArchitectures</key><array>$(printf '<string>%s</string>' "${cpus[@]}")</array>
      <key>SupportedPlatform</key><string>$platform</string>
      ${variant:+<key>SupportedPlatformVariant</key><string>$variant</string>}
    </dict>
END
}

mkdir "$framework"
{
  echo '<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>CFBundlePackageType</key><string>XFWK</string>
  <key>XCFrameworkFormatVersion</key><string>1.0</string>
  <key>AvailableLibraries</key>
  <array>'
  slice ios ""
  slice ios simulator
  slice macos ""
  printf '  </array>\n</dict>\n</plist>\n'
} >"$framework/Info.plist"
cp "${legal[@]}" swift/Sources/Mrt/PrivacyInfo.xcprivacy "$framework"
chmod -R u+w "$framework"

rm -rf "$output"
mv "$framework" "$output"
echo "Wrote $output"
