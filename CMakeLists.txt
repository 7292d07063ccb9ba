cmake_minimum_required(VERSION 3.25)
project(portbench VERSION 0.2.0 LANGUAGES CXX
  DESCRIPTION "Benchmarks and validates the building blocks of performance-portable codes")

set(PORTBENCH_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF, or AUTO (if nvcc is found)")
set(PORTBENCH_COMMIT "" CACHE STRING "The commit id to record in results (default: ask git)")
set(PORTBENCH_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")
option(PORTBENCH_TESTS "Build the tests" OFF)

option(PORTBENCH_KOKKOS "Add --impl kokkos, from an installed Kokkos; Kokkos_ROOT implies it" OFF)
option(PORTBENCH_TEST_KOKKOS "Test --impl kokkos in an executable of its own" OFF)
option(PORTBENCH_WERROR "Treat compiler warnings as errors" OFF)

if(Kokkos_ROOT OR (Kokkos_DIR AND NOT PORTBENCH_TEST_KOKKOS))
  set(PORTBENCH_KOKKOS ON)
endif()

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(GNUInstallDirs)
# From the installed executable to the libraries that a package brings along.
file(RELATIVE_PATH to_bundle "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/portbench")
include(Toolchain)
include(Benchmarks)
include(Modules)
include(Dependencies)

# The slowest files to compile come first, so that a parallel build ends evenly.
add_subdirectory(kernels)
if(PORTBENCH_KOKKOS OR PORTBENCH_TEST_KOKKOS)
  add_subdirectory(kernels/kokkos)
endif()
foreach(module portable probe base bench machine plan results measure cluster import render judge cli
    features/run features/validate features/explain features/compare features/gate features/trend
    features/accept features/health features/offers)
  add_subdirectory(src/${module})
endforeach()

include(Install)

if(PORTBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
