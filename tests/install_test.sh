#!/usr/bin/env bash
# Installs a build, and uses the copy from elsewhere as the docs say: install_test.sh SOURCE BUILD COMPILER [KOKKOS]
set -euo pipefail

source=$1 build=$2 compiler=$3 kokkos_folder=${4:-}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# From the archive, so that the copy is not where it was made for. Told of Makefiles, cpack would
# first rebuild a stale tree, and so replace the programs that other tests are running.
cpack -G TGZ --config "$build/CPackConfig.cmake" -D CPACK_CMAKE_GENERATOR=Ninja -B packages >/dev/null
tar -xf packages/portbench-*.tar.gz
mv portbench-* prefix
prefix/bin/portbench run --backend serial --kernel triad --size 1000 --samples 2 | grep "1 passed"
if ldd prefix/bin/portbench | grep -i -e libcu -e nvidia -e libmpi; then exit 1; fi
# All but glibc's libraries come from the archive, each with its licence.
if ldd prefix/bin/portbench | grep -v -E -e "$scratch/prefix/" -e 'vdso|ld-linux|lib(c|m|dl|rt|pthread)\.so'; then exit 1; fi
for library in prefix/lib*/portbench/{,openmp/}*.so*; do
  [[ -s prefix/share/doc/portbench/licences/$(basename "${library%.so*}") ]]
done
for file in man/man1/portbench.1 bash-completion/completions/portbench zsh/site-functions/_portbench \
  fish/vendor_completions.d/portbench.fish; do grep -q triad "prefix/share/$file"; done
if grep -r -F -e "$source" -e "$build" prefix/lib*/cmake; then exit 1; fi

# One project holds them all, so that the compilers are found once.
cp -r prefix/share/doc/portbench/examples projects
cp -r "$source/tests/releases/5b10767/program" projects/released
# Its kernel that is a class would have to be upgraded, as the changelog says.
sed -i '/^struct Stencil/,/^};/d; /add<Stencil/d' projects/released/kernels.cpp
{
  echo "cmake_minimum_required(VERSION 3.25)"
  echo "project(all LANGUAGES CXX)"
  echo "find_package(portbench REQUIRED)"
  printf 'add_subdirectory(%s)\n' conjugate_gradient heat own_kernel spmv stencil released
  echo "add_library(plugin SHARED heat/main.cpp)"
  echo "target_link_libraries(plugin PRIVATE portbench::portable -Wl,--no-undefined)"
  echo "add_custom_command(TARGET plugin POST_BUILD COMMAND sh -c \"! readelf -d libplugin.so | grep STATIC_TLS\" VERBATIM)"
} >projects/CMakeLists.txt
# A released example that is the same as today's is built once.
for example in "$source"/tests/releases/9e46edc/program/*; do
  diff -r "$example" "projects/${example##*/}" >/dev/null && continue
  cmake -S "$example" -B "9e46edc/${example##*/}" -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_PREFIX_PATH="$scratch/prefix"
  cmake --build "9e46edc/${example##*/}" --parallel 2
done
if [[ $compiler == *clang* ]] && command -v g++ >/dev/null; then
  [[ $(CXX=g++ cmake -S projects -B mixed -DCMAKE_PREFIX_PATH="$scratch/prefix" 2>&1) == *"built with Clang"* ]]
fi
CXX=$compiler cmake -S projects -B . -DCMAKE_PREFIX_PATH="$scratch/prefix" >configured 2>&1 || { cat configured; exit 1; }
if grep -A 12 "CMake Warning" configured; then exit 1; fi
cmake --build . --parallel 2 >/dev/null

conjugate_gradient/conjugate_gradient
[[ $(OMP_NUM_THREADS=1 heat/heat) == "$(OMP_NUM_THREADS=3 heat/heat)" ]]
if prefix/bin/portbench devices | grep -q "^cuda  *available"; then
  conjugate_gradient/conjugate_gradient_cuda
  [[ $(heat/heat_cuda) == "$(heat/heat)" ]]
fi

(($(wc -l <projects/stencil/stencil.cpp) <= 35 && $(wc -l <projects/spmv/spmv.cpp) <= 60))
# The manual starts with the example as it is.
[[ $(<prefix/share/doc/portbench/docs/own-kernels.md) == *"$(<projects/stencil/stencil.cpp)"* ]]
if stencil/stencil list --kernels | grep triad; then exit 1; fi
released/released_main run --backend serial --kernel dot --size 1000 --samples 2 | grep "1 passed"

# Each program, with its kernels, goes through all that a built-in kernel does on every back end here.
while read -r own kernel; do
  small=(--kernel "$kernel" --size 1000)
  $own validate --kernel "$kernel"
  $own validate --kernel "$kernel" --self-test
  $own run "${small[@]}" --impl all --samples 2 --out own.json
  code=0
  $own run "${small[@]}" --samples 2 --inject-fault element --out faulty.json || code=$?
  ((code == 3))
  [[ $($own validate "${small[@]}" --inject-fault element) == *" ${own##*/} validate --backend "* ]]
  $own gate --baseline "$own" "${small[@]}" --processes 2 --threshold 100000%
  prefix/bin/portbench report own.json --out own.html
  grep -q "The own family" own.html
  grep -q "$kernel" own.html
done <<EOF
stencil/stencil stencil
spmv/spmv spmv
own_kernel/own_kernel hypot
released/released_kernels halve
EOF

if [[ -n $kokkos_folder ]]; then
  cmake -S projects/kokkos_kernel -B with_kokkos -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_PREFIX_PATH="$scratch/prefix" \
    -DKokkos_DIR="$kokkos_folder" >/dev/null
  cmake --build with_kokkos --parallel 2 >/dev/null
  with_kokkos/kokkos_kernel validate --impl application --backend serial,openmp | grep "^Valid"
fi
