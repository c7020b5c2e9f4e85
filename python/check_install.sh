#!/usr/bin/env bash
# check_install.sh WHEEL|URL: installs mrt into a clean environment of the `python3` on the PATH,
# outside the checkout, and runs the package's tests and the command there.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
unset PYTHONPATH
python3 -m venv "$stage"
"$stage/bin/pip" install --quiet --disable-pip-version-check "$1"

cd "$stage"
bin/python -B -m unittest discover -s "$root/python/tests" -p '*_test.py'
bin/mrt run "$root"/testdata/digits/{digits.ptl,seven.png} --top 1 | grep -E ' 7 +0\.99'
grep -q eigen lib/*/site-packages/mrt-*.dist-info/licenses/NOTICES.txt
echo "$1 installs and runs."
