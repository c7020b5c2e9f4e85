#!/usr/bin/env bash
# check_manylinux.sh x86_64|aarch64: builds the portable wheel and audits it. Then qemu runs it on
# the oldest that it promises: glibc 2.28 and Python 3.10.
set -euo pipefail
cd "$(dirname "$0")/.."

cpu=$1
case $cpu in
  x86_64) flags=() platform=linux-64 ;;
  aarch64) flags=(--config=manylinux_arm64) platform=linux-aarch64 ;;
  *) echo "There is no wheel for $cpu." >&2 && exit 2 ;;
esac
tools/setup cross
tools/bazel build "${flags[@]}" --symlink_prefix="bazel-$cpu-" //python:wheel
wheel=$(echo "$PWD/bazel-$cpu-bin"/python/wheel/*-manylinux_2_28_"$cpu".whl)

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
python3 -m venv "$stage/auditors"
"$stage/auditors/bin/pip" install --quiet --disable-pip-version-check auditwheel==6.8.2 abi3audit==0.0.26
"$stage/auditors/bin/abi3audit" --strict --assume-minimum-abi3 3.10 "$wheel"
# It names the oldest glibc that the wheel works with.
audit=$("$stage/auditors/bin/auditwheel" show "$wheel" | tr '\n' ' ')
echo "$audit"
[[ $audit =~ consistent\ with\ the\ following\ platform\ tag:\ +\"manylinux_2_([0-9]+)_$cpu\" ]]
((BASH_REMATCH[1] <= 28))

conda=$(command -v micromamba || command -v mamba || command -v conda)
"$conda" create --quiet --yes --prefix "$stage/old" --platform $platform \
  --override-channels --channel conda-forge python=3.10 libstdcxx # For NumPy.
"$stage/auditors/bin/pip" install --quiet --disable-pip-version-check --no-compile \
  --only-binary :all: --platform={manylinux_2_28,manylinux2014}_"$cpu" --python-version 3.10 \
  --target "$stage/site" "$wheel"
sysroot=${MRT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/mrt}/sysroot_$cpu/$cpu-conda-linux-gnu/sysroot
qemu=("qemu-$cpu" -L "$sysroot" -E "LD_LIBRARY_PATH=$sysroot/lib64:$stage/old/lib")

# The other tests start processes, which would run outside qemu.
PYTHONPATH=$stage/site:python/tests "${qemu[@]}" "$stage/old/bin/python3.10" -B -m unittest \
  callbacks_test docs_test model_test session_test.SessionTest values_test
"${qemu[@]}" "$stage/site/bin/mrt" run testdata/digits/{digits.ptl,seven.png} --top 1 |
  grep -E ' 7 +0\.99'
echo "$wheel passes."
