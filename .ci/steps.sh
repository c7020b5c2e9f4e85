# What the scripts of this folder share. Their arguments, if any, name the only steps to run.
set -uo pipefail
cd "$(dirname "$0")/.."
export PYTHONDONTWRITEBYTECODE=1

cache=${MRT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/mrt}
reference=${MRT_REFERENCE:-$PWD/../shared} # Public model files, the zoo's exporter and the checker.
zoo=$cache/zoo
mrt=$PWD/bazel-bin/tools/mrt/mrt
chosen=("$@")
passed=0
failed=()

step() {
  local name=$1 start=$SECONDS
  shift
  ((${#chosen[@]} == 0)) || printf '%s\n' "${chosen[@]}" | grep -qxF "$name" || return 0
  echo "=== $name"
  if "$@"; then ((++passed)); else failed+=("$name"); fi
  echo "=== $name took $((SECONDS - start)) s"
}

report() {
  tools/bazel shutdown
  ((${#failed[@]} == 0)) || printf 'Failed: %s\n' "${failed[@]}"
  echo "$passed passed, ${#failed[@]} failed"
  ((passed > 0 && ${#failed[@]} == 0))
}

bazel() { tools/bazel "$1" --noshow_progress --show_result=0 "${@:2}"; }

# Builds for other CPUs, or with sanitizers, must not take over the bazel-bin link.
cross() { bazel "$1" --config="$2" --symlink_prefix="bazel-$2-" "${@:3}"; }

# checker NAME ARGUMENT...: a script of this folder, which builds on the reference checker.
checker() { PYTHONPATH=$reference/tools:$PWD tools/python ".ci/$1.py" "${@:2}"; }

export_zoo() {
  local recipe
  recipe=$(cat "$reference/tools/zoo.py" tools/environments/oracle.yml | sha256sum)
  [[ $recipe != "$(cat "$zoo.exported" 2>/dev/null)" ]] || return 0
  tools/python "$reference/tools/zoo.py" "$zoo" && echo "$recipe" >"$zoo.exported"
}
