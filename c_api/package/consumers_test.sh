#!/usr/bin/env bash
# Uses mrt from outside: a clone, its package as a Bazel repository, and its sources as one.
# Run it from the root of the checkout.
set -euo pipefail

cache=${MRT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/mrt}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
quiet=(--noshow_progress --show_result=0)

git clone --quiet "file://$PWD" "$work/clone"
cd "$work/clone"
tools/bazel --batch --output_base="$work/clone.out" build "${quiet[@]}" //c_api:package
mkdir "$work"/{app,package}
tar -C "$work/package" --strip-components=1 -xf bazel-bin/c_api/mrt-*.tar.gz

cd "$work/app"
cp ../clone/c_api/examples/classify.c .
cat >WORKSPACE <<EOF
local_repository(name = "mrt", path = "../clone")
load("@mrt//third_party:dependencies.bzl", "mrt_dependencies")
mrt_dependencies()

local_repository(name = "mrt_package", path = "../package")
EOF
cat >BUILD <<EOF
cc_binary(name = "from_source", srcs = ["classify.c"], deps = ["@mrt//c_api:mrt"])
cc_binary(name = "from_package", srcs = ["classify.c"], deps = ["@mrt_package//:mrt"])
EOF
cat >.bazelrc <<EOF
common --noenable_bzlmod
common --repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1
build --cxxopt=-std=c++20 --copt=-ffp-contract=off --extra_toolchains=@conda_clang//:all
EOF
# The app's own Bazel and toolchain are played by those that tools/setup installs.
prefix=$cache/tools
cat "$prefix/bazelrc" >>.bazelrc
"$prefix/bin/bazel-real" --batch --output_user_root="$prefix/share/bazel" \
  --server_javabase="$prefix/lib/jvm" --output_base="$work/app.out" \
  build "${quiet[@]}" --incompatible_strict_action_env //:from_package //:from_source
for program in from_package from_source; do
  [[ $(bazel-bin/$program ../clone/testdata/digits/digits.ptl) == "class 7" ]]
done
echo "mrt works from a clone, as a package and as a dependency."
