#!/usr/bin/env bash
# Installs a build, and uses the copy from elsewhere as the docs say: install_test.sh SOURCE BUILD
set -euo pipefail

source=$1 build=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# From the archive, so that the copy is not where it was made for.
cpack -G TGZ --config "$build/CPackConfig.cmake" -B packages >/dev/null
tar -xf packages/portbench-*.tar.gz
mv portbench-* prefix
prefix/bin/portbench run --backend serial --kernel triad --size 1000 --samples 2 | grep "1 passed"
if ldd prefix/bin/portbench | grep -i -e libcu -e nvidia -e libmpi; then exit 1; fi
if grep -r -F -e "$source" -e "$build" prefix/lib*/cmake; then exit 1; fi

for example in conjugate_gradient own_kernel; do
  cmake -S "prefix/share/doc/portbench/examples/$example" -B "$example" -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
  cmake --build "$example" --parallel 2 >/dev/null
done
conjugate_gradient/conjugate_gradient
if prefix/bin/portbench devices | grep -q "^cuda  *available"; then conjugate_gradient/conjugate_gradient_cuda; fi

(($(wc -l <"$source/examples/own_kernel/hypot.cpp") < 60))
own=own_kernel/own_kernel
$own validate --kernel hypot
$own validate --kernel hypot --self-test
$own run --kernel hypot --impl all --size 1000 --samples 2 --out own.json
$own gate --baseline $own --kernel hypot --backend serial --size 1000 --processes 2 --threshold 100000%
$own report own.json --out own.html
grep -q hypot own.html
