cmake_minimum_required(VERSION 3.25)
project(own_kernel LANGUAGES CXX)

find_package(portbench REQUIRED COMPONENTS driver)
portbench_add_benchmark(own_kernel hypot.cpp)
