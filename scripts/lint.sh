#!/usr/bin/env bash
# Runs the linters on all code. Arguments limit clang-format and clang-tidy to those files.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
cd "$root"

prepare_machine "${test_needs[@]}" \
  "clang-format-22 program clang-format-22" "clang-tidy-22 program clang-tidy-22" \
  "libomp-22-dev file /usr/lib/llvm-22/lib/libomp.so" "shellcheck program shellcheck" \
  "flake8 program flake8" "mypy program mypy" "$kokkos_need"
cmake --preset release -DPORTBENCH_TESTS=ON >/dev/null
cmake --build --preset release --target portbench_commit >/dev/null

files=("$@")
if ((${#files[@]} == 0)); then
  # The programs of past releases are test data, which must stay as their users wrote them.
  mapfile -t files < <(find cmake src kernels tests examples scripts -path tests/releases -prune -o \
    -regex '.*\.\(hpp\|cpp\|cuh\|cu\)' -print | sort)
fi
clang-format-22 --dry-run --Werror "${files[@]}"
shellcheck --external-sources scripts/*.sh scripts/ci/*.sh tests/*.sh tests/*/*.sh examples/*.sh .ci/run
flake8 --max-line-length 100 scripts tests
mypy --strict --cache-dir build/mypy scripts
PATH=$PATH:$root/build/actionlint/bin
if ! has_program actionlint && has_program micromamba; then
  micromamba create --yes --quiet --prefix "$root/build/actionlint" --channel conda-forge actionlint
fi
if has_program actionlint; then
  actionlint .github/workflows/*.yml examples/ci/github-*.yml
else
  say "without actionlint or micromamba, the workflows are not linted"
fi

# The compile database holds nvcc's flags, which clang does not take, so all files get these.
# libstdc++ 12 calls its own deprecated functions in std::stable_sort.
flags=(-std=c++20 -fopenmp -Wall -Wextra -Wno-deprecated-declarations
  -Wno-missing-field-initializers -Itests
  -Ibuild/src/results -DPORTBENCH_CUDA_ARCHITECTURES='""' -DPORTBENCH_CUDA_LIBRARIES='""'
  -DPORTBENCH_EXECUTABLE='""' -DPORTBENCH_SOURCE='""' -DPORTBENCH_TEST_SUITE='""'
  -DPORTBENCH_TEST_PROGRAMS='""' -DPORTBENCH_PROBE='""' -DPORTBENCH_TO_BUNDLE='""'
  -DPORTBENCH_CUDA_ROOT='""' -isystem /usr/include/trilinos)
for folder in build/include/*; do flags+=("-I$folder"); done
nvcc=$(sed -n 's/^set(CMAKE_CUDA_COMPILER "\(.*\)")$/\1/p' build/CMakeFiles/*/CMakeCUDACompiler.cmake 2>/dev/null || true)
toolkit=${nvcc%/bin/nvcc}

checks=()
tidy() { xargs -r -P "$(build_jobs)" -I{} clang-tidy-22 --quiet "${checks[@]}" {} -- "${flags[@]}" "$@"; }
matching() { printf '%s\n' "${files[@]}" | { grep -E "$1" || true; }; }

# Most of the time for a small file goes into its headers. So a check of all code takes the files that
# the build compiles together as one, under a name that makes the analyzer look into each of them.
if (($# == 0)); then
  rm -rf build/lint
  mkdir build/lint
  for group in build/{src/*,src/features/*,kernels,tests}/CMakeFiles/*.dir/Unity/*.cxx; do
    joined=build/lint/UnifiedSource-$(basename "$group" .cxx).cpp
    cp "$group" "$joined"
    mapfile -t files < <(printf '%s\n' "${files[@]}" | grep -vxFf <(sed -n "s|^#include \"$root/\(.*\)\"|\1|p" "$group"))
    files=("$joined" "${files[@]}")
  done
fi

if [[ -z $toolkit ]]; then
  say "without a CUDA toolkit, clang-tidy leaves out the files that need one"
  matching '\.cpp$' | { xargs -r grep -LE 'cuda_runtime_api\.h|cupti\.h|nvtx3/' || true; } | tidy
  exit
fi
flags+=(-isystem "$toolkit/include" -isystem "$toolkit/include/cccl")
matching '\.cpp$' | tidy
# The .cuh files are checked as part of these. A family's source is CUDA code too.
# A kernel can take its arguments only by value.
checks=(--checks=-performance-unnecessary-value-param)
matching '\.cu$|kernels/.*/family\.cpp$' |
  tidy -x cuda --cuda-host-only "--cuda-path=$toolkit" --cuda-gpu-arch=sm_90 -Wno-unknown-cuda-version
