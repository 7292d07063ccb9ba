cmake_minimum_required(VERSION 3.25)
project(portbench VERSION 0.1.0 LANGUAGES CXX)

set(PORTBENCH_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF, or AUTO (if nvcc is found)")
set(PORTBENCH_COMMIT "" CACHE STRING "The commit id to record in results (default: ask git)")
set(PORTBENCH_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")
option(PORTBENCH_TESTS "Build the tests" OFF)
option(PORTBENCH_WERROR "Treat compiler warnings as errors" OFF)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Toolchain)
include(Modules)

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(benchmark 1.7 REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(CLI11 2.1 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Hwloc REQUIRED)

# The slowest files to compile come first, so that a parallel build ends evenly.
add_subdirectory(kernels)
foreach(module portable bench machine plan results measure cluster analysis gate report cli)
  add_subdirectory(src/${module})
endforeach()

if(PORTBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
