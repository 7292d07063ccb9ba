cmake_minimum_required(VERSION 3.25)
project(heat LANGUAGES CXX)

find_package(portbench REQUIRED)
add_executable(heat main.cpp)
target_link_libraries(heat PRIVATE portbench::portable)

# The same source, for a GPU.
if(portbench_HAS_CUDA)
  portbench_cuda_copy(on_gpu main.cpp)
  add_executable(heat_cuda ${on_gpu})
  target_link_libraries(heat_cuda PRIVATE portbench::portable)
endif()
