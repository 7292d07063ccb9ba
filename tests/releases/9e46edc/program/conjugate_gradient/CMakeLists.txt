cmake_minimum_required(VERSION 3.25)
project(conjugate_gradient LANGUAGES CXX)

find_package(portbench REQUIRED)
add_executable(conjugate_gradient main.cpp)
target_link_libraries(conjugate_gradient PRIVATE portbench::portable)

# The same source, for a GPU.
if(portbench_HAS_CUDA)
  portbench_cuda_copy(on_gpu main.cpp)
  add_executable(conjugate_gradient_cuda ${on_gpu})
  target_link_libraries(conjugate_gradient_cuda PRIVATE portbench::portable)
endif()
