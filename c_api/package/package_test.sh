#!/usr/bin/env bash
# package_test.sh TARBALL CMAKE: uses the package as docs/c.md says, far from the checkout.
# The other tools are those in $FIRST_PATH, or beside CMAKE.
set -euo pipefail

expect() {
  [[ $2 == "$3" ]] || {
    printf '%s: expected\n%s\nbut got\n%s\n' "$1" "$2" "$3"
    exit 1
  }
}

PATH=${FIRST_PATH:+$FIRST_PATH:}$(dirname "$(realpath "$2")"):$PATH
symbols=$(awk '$1 == "function" { print $2 }' c_api/abi.txt | sort)
tar -C "$TEST_TMPDIR" -xf "$1"
cp c_api/examples/{classify.c,CMakeLists.txt} testdata/digits/{digits.ptl,seven.png} "$TEST_TMPDIR"
cd "$TEST_TMPDIR"
prefix=$(echo "$PWD"/mrt-*)
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig

expect "the exports" "$symbols" \
  "$(nm --dynamic --defined-only --format=just-symbols "$prefix/lib/libmrt.so" | sort)"
expect "the notices" "cli11 eigen flatbuffers libhwy nlohmann_json stb" \
  "$(grep -B1 '^===' "$prefix/NOTICES.txt" | grep -oE '^[a-z][a-z0-9_]+' | xargs)"
expect "the version" "$("$prefix/bin/mrt" --version)" "$(pkg-config --modversion mrt)"
expect "the command's class" 7 \
  "$("$prefix/bin/mrt" run digits.ptl seven.png --top 1 | awk 'NR == 2 { print $1 }')"

# shellcheck disable=SC2046
{
  cc classify.c $(pkg-config --cflags --libs mrt) -o shared
  cc classify.c -static $(pkg-config --static --cflags --libs mrt) -o static
}
expect "the library that a program asks for" "[libmrt.so.1]" \
  "$(readelf -d shared | grep -o '\[libmrt.*')"
expect "pkg-config, shared" "class 7" "$(LD_LIBRARY_PATH=$prefix/lib ./shared digits.ptl)"
expect "pkg-config, static" "class 7" "$(./static digits.ptl)"

cmake -S . -B build -DCMAKE_PREFIX_PATH="$prefix"
cmake --build build
expect "CMake, shared" "class 7" "$(build/classify digits.ptl)"
rm -r "$prefix"
expect "CMake, static" "class 7" "$(build/classify_static digits.ptl)"
