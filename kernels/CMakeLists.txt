# Nothing here looks at floating-point exception flags, and keeping them stops the checks' loops
# from being vectorised.
set_source_files_properties(support/pattern.cpp support/reference.cpp PROPERTIES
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
    support/array.cpp
    support/array_spec.cpp
    support/array_workload.cpp
    support/geometry.cpp
    support/job.cpp
    support/pattern.cpp
    support/permutation.cpp
    support/reference.cpp
    support/sum_check.cpp
    vector/contents.cpp
  PUBLIC portbench::portable portbench::bench
  PRIVATE fmt::fmt)

# Compiles some sources as one file, for the CPU back ends and again by nvcc. A file costs nvcc some
# 7 s before its first kernel, and the families share many instantiations.
function(compile_together name)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n" OUTPUT_VARIABLE lines)
  string(JOIN "" text ${lines})
  set(extensions cpp)
  if(portbench_has_cuda)
    list(APPEND extensions cu)
  endif()
  foreach(extension IN LISTS extensions)
    file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}.${extension}" CONTENT "${text}")
    target_sources(portbench_kernels PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${name}.${extension}")
  endforeach()
endfunction()

compile_together(streaming blas/family.cpp stream/family.cpp)
compile_together(containers view/family.cpp vector/family.cpp)
compile_together(memory allocator/family.cpp conformance/family.cpp)

# catalog.cpp stays apart, so that an executable without the built-in kernels links none of them.
target_sources(portbench_kernels PRIVATE catalog.cpp)

if(portbench_has_cuda)
  # The host code in these only sets up and launches.
  target_compile_options(portbench_kernels PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-O1>")
  target_sources(portbench_kernels PRIVATE backend/cuda.cu baselines/cub.cu baselines/cublas.cpp)
  set_source_files_properties(catalog.cpp PROPERTIES COMPILE_DEFINITIONS PORTBENCH_BUILTIN_CUDA)
  set_source_files_properties(baselines/cublas.cpp PROPERTIES
    COMPILE_DEFINITIONS "PORTBENCH_CUDA_LIBRARIES=\"${CUDAToolkit_LIBRARY_DIR}\"")
else()
  target_sources(portbench_kernels PRIVATE backend/cuda_absent.cpp)
endif()
