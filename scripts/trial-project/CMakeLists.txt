# One solver behind each of the gate's harnesses, for gate-trials.py. The solver is a shared library
# that each program finds beside itself, so a variant needs only that library built again.
cmake_minimum_required(VERSION 3.25)
project(trial_project LANGUAGES CXX)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

find_package(portbench REQUIRED COMPONENTS driver)
add_library(solver SHARED solver.cpp)
link_libraries(solver)

add_executable(command command.cpp)
add_executable(gbench gbench.cpp)
target_link_libraries(gbench PRIVATE benchmark::benchmark_main)
add_executable(suite suite.cpp)
target_link_libraries(suite PRIVATE benchmark::benchmark)
target_compile_options(suite PRIVATE -O2)
portbench_add_benchmark(portbench NO_BUILTIN_KERNELS kernel.cpp)
