#!/usr/bin/env bash
# example_test.sh GUIDE EXAMPLE...: each block of the guide's code is part of an example, which other
# tests run.
set -euo pipefail

examples=$(cat "${@:2}" | tr -d ' \n')
blocks=$(sed -n '/^```'"${2##*.}"'$/,/^```$/p' "$1" | sed 's/^```.*/`/' | tr -d ' \n' | tr '`' '\n')
while read -r block; do
  [[ $examples == *"$block"* ]] || {
    echo "This code in $1 is not in ${*:2}: $block"
    exit 1
  }
done <<<"$blocks"
