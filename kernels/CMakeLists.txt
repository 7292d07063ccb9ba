# Nothing here looks at floating-point exception flags, and keeping them stops the checks' loops
# from being vectorised.
set_source_files_properties(support/pattern.cpp support/reference.cpp PROPERTIES
  COMPILE_OPTIONS -fno-trapping-math)

portbench_module(kernels
  SOURCES
    catalog.cpp
    allocator/audit.cpp
    allocator/requests.cpp
    baselines/cblas.cpp
    baselines/peer_cases.cpp
    conformance/expect.cpp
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

# Each of these is compiled once for the CPU back ends, and once more by nvcc.
set(for_each_compiler blas/family.cpp stream/family.cpp view/family.cpp vector/family.cpp
  allocator/family.cpp conformance/family.cpp support/target.cpp)
target_sources(portbench_kernels PRIVATE ${for_each_compiler} backend/host.cpp)

if(portbench_has_cuda)
  portbench_cuda_copy(on_gpu ${for_each_compiler})
  target_sources(portbench_kernels PRIVATE ${on_gpu})
  # The host code in these only sets up and launches.
  target_compile_options(portbench_kernels PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-O1>")
  target_sources(portbench_kernels PRIVATE backend/cuda.cu baselines/cub.cu baselines/cublas.cpp)
  set_source_files_properties(baselines/cublas.cpp PROPERTIES
    COMPILE_DEFINITIONS "PORTBENCH_CUDA_LIBRARIES=\"${CUDAToolkit_LIBRARY_DIR}\"")
else()
  target_sources(portbench_kernels PRIVATE backend/cuda_absent.cpp)
endif()
