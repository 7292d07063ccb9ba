cmake_minimum_required(VERSION 3.25)
project(stencil LANGUAGES CXX)

find_package(portbench REQUIRED COMPONENTS driver)
portbench_add_benchmark(stencil NO_BUILTIN_KERNELS stencil.cpp)
