#!/usr/bin/env bash
# Installs what is missing, builds, and runs `portbench run` with these arguments.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# shellcheck disable=SC2119  # it needs nothing beyond the build
prepare_machine
build release portbench
exec "$root/build/portbench" run "$@"
