#!/usr/bin/env bash
# Builds two git revisions, and gates the second against the first.
#
#   scripts/gate.sh BASE [NEW] [-- ARGUMENTS OF portbench gate]
#
# NEW defaults to HEAD. The checkout is left alone. Each executable is kept in build-gate/ under its
# commit, so CI can cache that folder. PRESET=cpu leaves CUDA out.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

revisions=()
while (($# > 0)) && [[ $1 != -* ]]; do
  revisions+=("$1")
  shift
done
[[ ${1:-} != -- ]] || shift
if ((${#revisions[@]} < 1 || ${#revisions[@]} > 2)); then
  say "usage: scripts/gate.sh BASE [NEW] [-- ARGUMENTS OF portbench gate]"
  exit 2
fi

commit_of() {
  git -C "$root" rev-parse --verify --quiet --end-of-options "$1^{commit}" || {
    say "'$1' is no revision here; in a shallow clone, fetch it first"
    exit 2
  }
}
base=$(commit_of "${revisions[0]}")
new=$(commit_of "${revisions[1]:-HEAD}")

preset=${PRESET:-release}
kept=$root/build-gate/$preset
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Both are built at one path, so that the same source gives the same executable.
build_revision() {
  local commit=$1 tree=$scratch/tree
  [[ ! -x $kept/$commit ]] || return 0
  say "building ${commit:0:12}"
  # shellcheck disable=SC2119  # it needs nothing beyond the build
  prepare_machine
  rm -rf "$tree"
  mkdir -p "$tree" "$kept"
  git -C "$root" archive "$commit" | tar -x -C "$tree"
  root=$tree build "$preset" portbench "-DPORTBENCH_COMMIT=${commit:0:12}"
  cp "$tree"/build*/portbench "$kept/$commit.partial"
  mv "$kept/$commit.partial" "$kept/$commit"
}
build_revision "$base"
build_revision "$new"

"$kept/$new" gate --baseline "$kept/$base" "$@"
