#!/usr/bin/env bash
# Gates one revision of portbench itself against another.
#
#   scripts/gate.sh BASE [NEW] [-- ARGUMENTS OF portbench gate]
#
# NEW defaults to HEAD. The builds are kept in build-gate/, which CI can cache. PRESET=cpu leaves CUDA out.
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

preset=${PRESET:-release}
folder=build
[[ $preset == release ]] || folder=build-$preset
# shellcheck disable=SC2119  # it needs nothing beyond the build
prepare_machine
build "$preset" portbench
GIT_DIR=$(git -C "$root" rev-parse --absolute-git-dir) GIT_WORK_TREE=$root CMAKE_BUILD_PARALLEL_LEVEL=$(build_jobs) \
  exec "$root/$folder/portbench" gate --revisions "${revisions[0]}" "${revisions[1]:-HEAD}" \
  --build "cmake --preset $preset && cmake --build --preset $preset --target portbench" \
  --program "$folder/portbench" --builds "$root/build-gate" "$@"
