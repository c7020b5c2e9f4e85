#!/usr/bin/env bash
# Shows that tour.txt is what the real LibTorch prints. Run it from the root of the checkout.
set -euo pipefail

tools/setup debian
prefix=$(tools/python -c 'import sys; print(sys.prefix)')
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

clang++-19 -std=c++17 -isystem "$prefix/include" libtorch/tour.cc -fuse-ld=lld -L"$prefix/lib" \
  -Wl,-rpath,"$prefix/lib" -ltorch_cpu -lc10 -o "$work/tour"
"$work/tour" testdata/models | diff libtorch/tour.txt -
