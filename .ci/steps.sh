# What the scripts of this folder share. Their arguments, if any, name the only steps to run.
set -uo pipefail
cd "$(dirname "$0")/.."
export PYTHONDONTWRITEBYTECODE=1

cache=${MRT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/mrt}
public=$(realpath -m "${MRT_REFERENCE:-../shared}") # Other people's model files.
zoo=$cache/zoo
mrt=$PWD/bazel-bin/tools/mrt/mrt
chosen=("$@")
records=$(mktemp -d) # In files, since steps may run side by side.
trap 'jobs -p | xargs -r kill; rm -r "$records"' EXIT
touch "$records"/{started,passed,skipped}
readonly SKIPPED=77

# step NAME COMMAND...: prints its output in one piece, when it ends.
step() {
  local name=$1 start=$SECONDS log=$records/$BASHPID.log outcome
  shift
  ((${#chosen[@]} == 0)) || grep -qxF "$name" <(printf '%s\n' "${chosen[@]}") || return 0
  echo "=== $name"
  echo "$name" >>"$records/started"
  "$@" &>"$log"
  case $? in
  0) outcome=passed ;;
  "$SKIPPED") outcome=skipped ;;
  *) outcome=failed ;;
  esac
  echo "$name" >>"$records/$outcome"
  echo "=== $name $outcome after $((SECONDS - start)) s" | cat "$log" -
}

# needing PATH_OR_PROGRAM COMMAND...: without that, the step is skipped.
needing() {
  [[ $1 == /* && -e $1 ]] || command -v "$1" >/dev/null || { echo "There is no $1." && return $SKIPPED; }
  "${@:2}"
}

# A step has failed if it was started or asked for, and has no other outcome.
report() {
  local passed skipped failed
  wait
  tools/bazel shutdown
  ((${#chosen[@]} == 0)) || printf '%s\n' "${chosen[@]}" >>"$records/started"
  mapfile -t passed <"$records/passed"
  mapfile -t skipped <"$records/skipped"
  mapfile -t failed < <(sort -u "$records/started" | grep -vxFf <(cat "$records"/{passed,skipped}))
  ((${#skipped[@]} == 0)) || printf 'Skipped: %s\n' "${skipped[@]}"
  ((${#failed[@]} == 0)) || printf 'Failed: %s\n' "${failed[@]}"
  echo "${#passed[@]} passed, ${#failed[@]} failed, ${#skipped[@]} skipped, in $SECONDS s"
  ((${#passed[@]} > 0 && ${#failed[@]} == 0))
}

bazel() { tools/bazel "$1" --noshow_progress --show_result=0 "${@:2}"; }

# Builds for other CPUs, or with sanitizers, must not take over the bazel-bin link.
cross() { bazel "$1" --config="$2" --symlink_prefix="bazel-$2-" "${@:3}"; }

# checker NAME ARGUMENT...: a script of this folder.
checker() { PYTHONPATH=$PWD tools/python ".ci/$1.py" "${@:2}"; }
