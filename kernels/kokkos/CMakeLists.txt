# Kokkos's own targets would send every file of ours through its compiler wrapper. So this takes only
# their headers and libraries, and compiles this folder as Kokkos was: C++17, by nvcc if it has CUDA.
find_package(Kokkos REQUIRED CONFIG OPTIONAL_COMPONENTS separable_compilation)
if(TARGET Kokkos::kokkoscore)
  set(libraries Kokkos::kokkoscontainers Kokkos::kokkoscore)
  get_target_property(folders Kokkos::kokkoscore INTERFACE_INCLUDE_DIRECTORIES)
else()  # as part of Trilinos 13
  set(libraries ${Kokkos_LIBRARIES})
  set(folders ${Kokkos_INCLUDE_DIRS})
endif()
message(STATUS "portbench: with Kokkos for ${Kokkos_DEVICES}, from ${Kokkos_DIR}")

set(sources accesses.cpp containers.cpp copies.cpp peer.cpp pool.cpp sums.cpp updates.cpp)
add_library(portbench_kokkos STATIC ${sources})
set_target_properties(portbench_kokkos PROPERTIES CXX_STANDARD 17 CUDA_STANDARD 17)
target_include_directories(portbench_kokkos PRIVATE
  "${PROJECT_BINARY_DIR}/include/kernels" "${PROJECT_BINARY_DIR}/include/portable")
target_include_directories(portbench_kokkos SYSTEM PRIVATE ${folders})
target_compile_options(portbench_kokkos PRIVATE -Wno-deprecated-declarations)
foreach(library IN LISTS libraries)
  target_link_libraries(portbench_kokkos PRIVATE "$<TARGET_FILE:${library}>")
endforeach()
target_link_libraries(portbench_kokkos PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})

if("CUDA" IN_LIST Kokkos_DEVICES)
  if(NOT portbench_has_cuda)
    message(FATAL_ERROR "This Kokkos is built for CUDA, and portbench is not")
  endif()
  set_source_files_properties(${sources} PROPERTIES LANGUAGE CUDA)
  target_compile_options(portbench_kokkos PRIVATE --extended-lambda --expt-relaxed-constexpr -Xcompiler=-fopenmp)
  target_link_libraries(portbench_kokkos PRIVATE CUDA::cuda_driver)
endif()
