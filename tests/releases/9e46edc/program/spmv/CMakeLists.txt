cmake_minimum_required(VERSION 3.25)
project(spmv LANGUAGES CXX)

find_package(portbench REQUIRED COMPONENTS driver)
portbench_add_benchmark(spmv NO_BUILTIN_KERNELS spmv.cpp)
