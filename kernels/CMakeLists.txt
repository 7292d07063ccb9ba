# Nothing here looks at floating-point exception flags, and keeping them stops the checks' loops
# from being vectorised.
set_source_files_properties(arrays/pattern.cpp checks/reference.cpp PROPERTIES
  COMPILE_OPTIONS -fno-trapping-math)

portbench_module(kernels
  SOURCES
    allocator/audit.cpp
    allocator/requests.cpp
    backend/host.cpp
    baselines/cblas.cpp
    baselines/peer_cases.cpp
    conformance/expect.cpp
    form/case_declaration.cpp
    form/declared_workload.cpp
    form/kernel_declaration.cpp
    arrays/array.cpp
    form/array_spec.cpp
    arrays/array_workload.cpp
    checks/exact_reference.cpp
    arrays/geometry.cpp
    backend/job.cpp
    arrays/pattern.cpp
    arrays/permutation.cpp
    checks/reference.cpp
    checks/sum_check.cpp
    vector/contents.cpp
    view/dimension_order.cpp
  PUBLIC portbench::portable portbench::bench
  PRIVATE fmt::fmt)

# A short loop that straddles two cache lines can take twice as long. Without this, any change to a
# file would move the speed of its other loops, the baselines' included.
target_compile_options(portbench_kernels PUBLIC "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-falign-loops=64>")

# compile_together(FILE SOURCE...)
#
# Compiles the sources as one file, for the CPU back ends if it is a .cpp file, and else by nvcc. A
# file costs nvcc some 7 s before its first kernel, and the families share many instantiations.
function(compile_together file)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n" OUTPUT_VARIABLE lines)
  string(JOIN "" text ${lines})
  file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${file}" CONTENT "${text}")
  target_sources(portbench_kernels PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${file}")
endfunction()

compile_together(streaming.cpp blas/family.cpp stream/family.cpp)
compile_together(others.cpp view/family.cpp vector/family.cpp allocator/family.cpp conformance/family.cpp)

compile_together(machine.cpp machine/family.cpp machine/fma.cpp machine/gemm.cpp machine/host_loops.cpp
  machine/latency.cpp machine/memtest.cpp machine/product_check.cpp machine/read.cpp)

# catalog.cpp stays apart, so that an executable without the built-in kernels links none of them.
target_sources(portbench_kernels PRIVATE catalog.cpp)

if(portbench_has_cuda)
  compile_together(streaming.cu blas/family.cpp stream/family.cpp)
  compile_together(others.cu view/family.cpp allocator/family.cpp conformance/family.cpp)
  compile_together(vector.cu vector/family.cpp baselines/cub.cu)
  target_sources(portbench_kernels PRIVATE backend/cuda.cu machine/cuda_loops.cu baselines/cublas.cpp)
  # The host code of the two largest files only sets up and launches, and -O1 compiles it in two thirds
  # of the time. nvcc's -O is for the host alone, and overrides any that -Xcompiler gives.
  string(REPLACE "-O3" "" CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")
  set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/streaming.cu" "${CMAKE_CURRENT_BINARY_DIR}/others.cu"
    PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O1>")
  set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/vector.cu" backend/cuda.cu machine/cuda_loops.cu
    PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>")
  set_source_files_properties(catalog.cpp PROPERTIES COMPILE_DEFINITIONS PORTBENCH_BUILTIN_CUDA)
  set_source_files_properties(baselines/cublas.cpp PROPERTIES
    COMPILE_DEFINITIONS "PORTBENCH_CUDA_LIBRARIES=\"${CUDAToolkit_LIBRARY_DIR}\"")
else()
  target_sources(portbench_kernels PRIVATE backend/cuda_absent.cpp)
endif()
