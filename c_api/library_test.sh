#!/usr/bin/env bash
# library_test.sh CMAKE: checks the shared library as its users get it, with the tools beside CMAKE.
set -euo pipefail

PATH=$(dirname "$(realpath "$1")"):$PATH
library=c_api/libmrt.so
small=c_api/libmrt_small.so

expect() {
  [[ $2 == "$3" ]] || {
    printf '%s: expected\n%s\nbut got\n%s\n' "$1" "$2" "$3"
    exit 1
  }
}

expect "the C example" "class 7" "$(c_api/examples/classify testdata/digits/digits.ptl)"
expect "white, normalised" 2.2 "$(c_api/examples/camera)"
expect "the custom operator" "10 20" "$(c_api/examples/custom_operator testdata/models/custom.ptl)"

expect "the exports" \
  "$(grep -v '^ \*' c_api/mrt.h | grep -oP '^MRT_API [^(]*\K\bmrt_\w+(?=\()' | sort)" \
  "$(nm --dynamic --defined-only --format=just-symbols $library | sort)"
expect "the selective library's exports" "$(nm -Dj --defined-only $library)" "$(nm -Dj --defined-only $small)"
expect "the alignment of segments" 0x4000 "$(readelf -lW $library | awk '$1 == "LOAD" { print $NF }' | sort -u)"
expect "libraries besides libc and zlib" "" \
  "$(readelf -d $library | grep NEEDED | grep -vE '\[(lib([cmz]|pthread)\.so|ld-linux)' || true)"

# An operator that is not selected leaves the binary, and so does the code behind it.
mentions() { nm --demangle "$1" | grep -cF "$2" || true; }
for symbol in Eigen:: ::SearchSorted mrt::image::; do
  expect "$symbol in the whole library" yes "$( (($(mentions $library $symbol) > 0)) && echo yes)"
  expect "$symbol in the selective one" 0 "$(mentions $small $symbol)"
done
cp $small "$TEST_TMPDIR/libmrt.so"
refusal=$(LD_PRELOAD=$TEST_TMPDIR/libmrt.so c_api/examples/classify testdata/digits/digits.ptl 2>&1 || true)
expect "the selective library's refusal" yes \
  "$([[ $refusal == *"lacks the operators"*aten::softmax.int* && $refusal != *aten::relu* ]] && echo yes)"
