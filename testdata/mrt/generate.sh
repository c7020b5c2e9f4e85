#!/usr/bin/env bash
# Writes the fixtures of one format version: generate.sh MRT VERSION
# They stand for the files that users hold, so one that exists is never written again.
set -euo pipefail
mrt=$(realpath "$1")
cd "$(dirname "$0")"
for model in ../models/{convnet.ptl,language.pt,operands.ptl,quantized.ptl,toolbox.ptl} \
  ../megengine/{elementwise,indexing,int8,layers,reductions}.v2.mge; do
  name=${model##*/}
  fixture=v$2_${name%.*}.mrt
  [[ -e $fixture ]] || "$mrt" convert "$model" --output "$fixture" --metadata "origin=$name"
done
for weights in float16 int8 int4; do
  fixture=v$2_layers_$weights.mrt
  [[ -e $fixture ]] || "$mrt" convert ../models/layers.ptl --output "$fixture" --weights $weights
done
