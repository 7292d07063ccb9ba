cmake_minimum_required(VERSION 3.25)
project(released_program LANGUAGES CXX)

find_package(portbench REQUIRED COMPONENTS driver)
portbench_add_benchmark(released_kernels kernels.cpp)

add_executable(released_main main.cpp)
target_link_libraries(released_main PRIVATE portbench::driver portbench::portable)
