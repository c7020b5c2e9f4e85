#!/usr/bin/env bash
# Writes the fixtures of one format version: generate.sh MRT VERSION
# They stand for the files that users hold, so one that exists is never written again.
set -euo pipefail
cd "$(dirname "$0")"
for model in convnet.ptl language.pt quantized.ptl toolbox.ptl; do
  fixture=v$2_${model%.*}.mrt
  [[ -e $fixture ]] || "$1" convert "../models/$model" --output "$fixture" --metadata "origin=$model"
done
