#!/usr/bin/env bash
# Checks what can be checked of the XCFramework without a Mac. Run it from the root of the checkout.
# It builds one CPU for each system, unoptimised, or with --whole what a release has.
set -euo pipefail

if [[ ${1-} == --whole ]]; then
  build=(//swift:xcframework)
  mac_cpus=(arm64 x86_64)
  slices=("ios arm64: ios 13.0" "iossimulator arm64: iossimulator 14.0"
    "iossimulator x86_64: iossimulator 13.0" "macos arm64: macos 11.0" "macos x86_64: macos 11.0")
else
  build=(--per_file_copt='.*@-O0,-g0' //swift:sample_xcframework)
  mac_cpus=(arm64)
  slices=("ios arm64: ios 13.0" "iossimulator x86_64: iossimulator 13.0" "macos arm64: macos 11.0")
fi

xcode=$(tools/stand_ins/install.sh)/xcode
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo "The pod has the library's version."
grep -F "s.version = '$(grep -oP '^VERSION = "\K[^"]+' c_api/version.bzl)'" mrt.podspec

echo "Without Xcode, the target says what it needs."
tools/bazel build //swift:xcframework >"$work/log" 2>&1 && exit 1
grep -m1 "needs a Mac" "$work/log"

echo "Every unit compiles for every slice."
PATH=$xcode:$PATH tools/bazel run --noshow_progress --symlink_prefix=bazel-apple- "${build[@]}" -- "$work"
framework=$work/CMrt.xcframework

echo "Each slice is where the list says, for the systems and the CPUs that it says."
python3 - "$framework" >"$work/slices" <<'END'
import plistlib, sys
from pathlib import Path
root = Path(sys.argv[1])
plistlib.loads((root / "PrivacyInfo.xcprivacy").read_bytes())
for entry in plistlib.loads((root / "Info.plist").read_bytes())["AvailableLibraries"]:
    for cpu in entry["SupportedArchitectures"]:
        system = entry["SupportedPlatform"] + entry.get("SupportedPlatformVariant", "")
        print(root / entry["LibraryIdentifier"] / entry["LibraryPath"], cpu, system)
END
while read -r archive cpu system; do
  llvm-objdump-19 --macho --private-headers --arch="$cpu" "$archive" |
    awk '$1 == "platform" { name = $2 } $1 == "minos" { print name, $2 }' | sort -u |
    sed "s/^/$system $cpu: /"
done <"$work/slices" | diff - <(printf '%s\n' "${slices[@]}")
grep -q "Apache License" "$framework/NOTICES.txt"

echo "A program links for macOS, given the system's libc++ and zlib."
sed -E 's/arm64e\.x1-/arm64-/g' "$xcode/libc/darwin/libSystem.tbd" >"$work/libSystem.tbd" # For lld 19.
slice=$(echo "$framework"/macos-*)
for cpu in "${mac_cpus[@]}"; do
  "$xcode/apple_clang" --target=$cpu-apple-macos11 -std=c++14 -I"$slice/Headers" -c libtorch/tour.cc \
    -o "$work/tour.o"
  # Xcode's compiler runtime has these, for __builtin_cpu_supports.
  "$xcode/apple_clang" --target=$cpu-apple-macos11 -x c -c - -o "$work/runtime.o" \
    <<<'int __cpu_model[4], __cpu_features2[3]; void __cpu_indicator_init(void) {}'
  ld64.lld-19 -arch $cpu -platform_version macos 11 11 -all_load "$work"/*.o "$slice/libmrt.a" \
    "$work/libSystem.tbd" -undefined dynamic_lookup -o "$work/tour"
  llvm-nm-19 -m "$work/tour" | grep 'dynamically looked up' | llvm-cxxfilt-19 --strip-underscore |
    grep -vE 'std::|__cxa|__cxxabiv1|__dynamic_cast|__gxx_personality|operator (new|delete)|crc32|inflate' &&
    exit 1
done

echo "The privacy manifest has the only kind of call that needs a reason."
llvm-nm-19 -uj "$framework/ios-arm64/libmrt.a" |
  grep -E '^_(mach_absolute_time|f?statv?fs|f?getattrlist\w*)$' && exit 1
echo "The XCFramework is in order."
