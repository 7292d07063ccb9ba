#!/usr/bin/env bash
# Checks the machines and toolchains that do not fit in CI's time: matrix.sh [PART...]
#
#   clang    builds with Clang, and runs the tests
#   aarch64  cross-compiles, and validates under qemu-user
#   mpi      runs the tests of --mpi, under Open MPI and under MPICH
#   kokkos   builds with Kokkos 5 and 4 in a root of Debian unstable, and validates both
#   sanitize runs all tests and the full validation under ASan and UBSan
#   archive  compiles for every GPU with warnings as errors, and runs the .tar.gz in a bare Debian root
#
# Without arguments it runs all. It needs Debian 12, and root rights; `archive` also needs nvcc.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
cd "$root"

part_clang() {
  prepare_machine "clang-22 program clang++-22" "libomp-22-dev file /usr/lib/llvm-22/lib/libomp.so" \
    "libclang-rt-22-dev file /usr/lib/llvm-22/lib/clang/22/include/sanitizer/tsan_interface.h"
  PRESET=clang scripts/test.sh
}

# Unpacks Arm's libraries into a folder, so that the system's own packages stay as they are.
fetch_arm_libraries() {
  local sysroot=$1
  local apt=(-o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::Lists=$sysroot/lists")
  mkdir -p "$sysroot/lists/partial"
  apt-get "${apt[@]}" update -qq
  (cd "$sysroot" && apt-get "${apt[@]}" download -qq libbenchmark-dev 'libbenchmark1*' libfmt-dev libfmt9 \
    libboost1.74-dev libhwloc-dev libhwloc15 libudev1 libopenblas0-pthread libgfortran5)
  for package in "$sysroot"/*.deb; do dpkg -x "$package" "$sysroot"; done
}

# The tool starts itself as its workers, so the kernel must know the emulator. Where it does not, this
# tells it within a namespace, which takes Linux 6.7.
emulated() {
  local arm='\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00'
  local mask='\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'
  if "$1" --version >/dev/null 2>&1; then "$@"; return; fi
  # shellcheck disable=SC2016
  ENTRY=":arm:M::$arm:$mask:$(command -v qemu-aarch64-static):F" unshare --map-root-user --mount bash -c \
    'mount -t binfmt_misc none /proc/sys/fs/binfmt_misc && echo "$ENTRY" >/proc/sys/fs/binfmt_misc/register && "$@"' - "$@"
}

part_aarch64() {
  prepare_machine "g++-aarch64-linux-gnu program aarch64-linux-gnu-g++" "qemu-user-static program qemu-aarch64-static"
  local sysroot=$root/build-aarch64/sysroot
  local libraries=$sysroot/usr/lib/aarch64-linux-gnu
  [[ -d $libraries ]] || fetch_arm_libraries "$sysroot"
  build aarch64 portbench -DPORTBENCH_WERROR=ON "-DCMAKE_PREFIX_PATH=$sysroot/usr" \
    "-DCMAKE_CXX_FLAGS=-isystem $sysroot/usr/include/aarch64-linux-gnu" "-DCMAKE_EXE_LINKER_FLAGS=-Wl,-rpath-link,$libraries"
  local -x QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
  local -x QEMU_SET_ENV=LD_LIBRARY_PATH=$libraries:$libraries/openblas-pthread
  emulated build-aarch64/portbench validate --backend openmp
  emulated build-aarch64/portbench validate --backend serial --self-test
}

part_mpi() {
  prepare_machine "openmpi-bin program mpirun" "mpich program mpiexec.mpich"
  scripts/test.sh -R '^Mpi\.|EachRank'
}

# debian_root FOLDER SUITE: a Debian with nothing but its essential packages.
debian_root() {
  prepare_machine "debootstrap program debootstrap"
  [[ -x $1/bin/sh ]] || debootstrap --variant=minbase "$2" "$1" >/dev/null
}

# inside FOLDER COMMAND: runs it in that root, where the checkout is /src.
inside() {
  mkdir -p "$1/src"
  # shellcheck disable=SC2016
  unshare --mount sh -c 'for part in proc sys dev; do mount --rbind /$part "$1/$part"; done &&
    mount --bind "$3" "$1/src" && chroot "$1" sh -c "$2"' - "$1" "$2" "$root"
}

# with_kokkos PACKAGE: its files collide with the other Kokkos's, so it is removed afterwards. Nothing is
# timed, so the build is not optimised.
with_kokkos() {
  inside build-sid "apt-get install -y -qq --no-install-recommends ${build_needs[*]%% *} $1 >/dev/null &&
    cmake -S /src -B /build --log-level=WARNING -DPORTBENCH_KOKKOS=ON -DCMAKE_BUILD_TYPE=None &&
    cmake --build /build --target portbench --parallel $(build_jobs) &&
    /build/portbench validate --impl kokkos --kernel blas,stream,view,allocator --size 0,1,1000
    status=\$?; apt-get remove -y -qq --autoremove $1 >/dev/null; exit \$status"
}

# Debian's unstable suite has the newest GCC, Kokkos 5, and Kokkos 4 as a part of Trilinos. The package of
# Kokkos 5 leaves out two empty libraries that its own CMake files name.
part_kokkos() {
  debian_root build-sid sid
  for empty in algorithms simd; do ar rc "build-sid/usr/lib/$(uname -m)-linux-gnu/libkokkos$empty.a"; done
  with_kokkos libkokkos-dev
  with_kokkos libtrilinos-kokkos-dev
}

part_sanitize() {
  PRESET=sanitize scripts/test.sh
  ASAN_OPTIONS=allocator_may_return_null=1 build-sanitize/portbench validate --backend openmp
}

part_archive() {
  build archive portbench -DPORTBENCH_WERROR=ON
  cpack --preset archive
  debian_root build-bare bookworm
  rm -rf build-bare/opt/portbench*
  tar -xf build-archive/portbench-*.tar.gz -C build-bare/opt
  # shellcheck disable=SC2016
  inside build-bare 'PATH=$(echo /opt/portbench*/bin) &&
    portbench run --kernel triad,fma --max-time 0.1 && portbench validate && portbench health --memory 10%'
}

parts=("$@")
((${#parts[@]} > 0)) || parts=(clang aarch64 mpi kokkos sanitize archive)
for part in "${parts[@]}"; do
  declare -F "part_$part" >/dev/null || { say "there is no part '$part'"; exit 2; }
done
for part in "${parts[@]}"; do
  say "checking $part"
  "part_$part"
done
say "passed: ${parts[*]}"
