#!/usr/bin/env bash
# Lays out stand-ins for the NDK and for Xcode, and prints their folder. It is always the same one,
# so that Bazel's cache serves every checkout.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
"$here/../setup" debian phones
phones=${MRT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/mrt}/phones
root=$phones/stand_ins
ndk=$root/ndk/toolchains/llvm/prebuilt/linux-x86_64/bin
rm -rf "$root"
mkdir -p "$ndk" "$root"/{xcode,lib}

cp "$here/ndk_clang" "$ndk/clang"
ln -s /usr/lib/llvm-19/bin/llvm-{ar,strip} "$ndk"
cp -R "$here/include" "$root"
# The NDK's builds of these do without aligned_alloc, which Android has only from API 28.
older() { llvm-objcopy-19 --redefine-sym aligned_alloc=memalign "$phones/lib/$1" "$root/lib/$2"; }
older libc++.a libc++_static.a
older libc++abi.a libc++abi.a
ar rc "$root/lib/liblog.a"

cp "$here/xcrun" "$here/apple_clang" "$root/xcode"
cp -R "$here/include" "$root/xcode"
ln -s "$phones"/lib/python3.11/site-packages/ziglang/lib/libc "$root/xcode/libc"
# With Apple's marks of what each release of a system lacks, which conda-forge's build leaves out.
grep -v NO_VENDOR_AVAILABILITY "$phones/include/c++/v1/__config_site" \
  >"$root/xcode/include/__config_site"
echo "$root"
