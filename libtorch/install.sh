#!/usr/bin/env bash
# install.sh FOLDER: puts the headers there, under each path that apps include them by. Those paths
# cannot be in the repository, since some differ only in case.
set -euo pipefail

mkdir -p "$1"
cp -RL "$(dirname "$0")/include/." "$1"
chmod -R u+w "$1"
for path in {LibTorch,Libtorch}{,-Lite}/{LibTorch,Libtorch}{,-Lite}.h \
  {LibTorch,Libtorch}-Lite-Nightly/{LibTorch,Libtorch}-Lite.h VoizeLibTorch-Lite/LibTorch-Lite.h \
  ATen/ATen.h caffe2/core/timer.h torch/{script,torch}.h torch/csrc/jit/mobile/{import,module}.h; do
  mkdir -p "$1/$(dirname "$path")"
  echo '#include "mrt/libtorch.h"' >"$1/$path"
done
