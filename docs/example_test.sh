#!/usr/bin/env bash
# example_test.sh GUIDE EXAMPLE: the guide's code is part of the example, which other tests run.
set -euo pipefail

shown=$(sed -n '/^```'"${2##*.}"'$/,/^```$/p' "$1" | grep -v '^```' | tr -d ' \n')
[[ $(tr -d ' \n' <"$2") == *"$shown"* ]] || {
  echo "The code in $1 is not in $2."
  exit 1
}
