portbench_module(portable
  SOURCES
    error.cpp
    shape.cpp
    detail/allocation.cpp
    detail/boxing.cpp
    detail/kept_views.cpp
    detail/loop_order.cpp
    detail/matrix.cpp
    detail/overlap.cpp
    detail/pool_layout.cpp
    detail/walk.cpp
    detail/words.cpp
    backend/cuda/architectures.cpp
    backend/deferred/deferred.cpp
    backend/host/bands.cpp
    backend/host/copy.cpp
    backend/host/host.cpp
    backend/host/memory.cpp
    backend/host/pool_setup.cpp
    backend/host/processor.cpp
    backend/host/reordering.cpp
    backend/host/row_cursor.cpp
    backend/host/staging.cpp
    backend/host/thread_caches.cpp
    backend/openmp/openmp.cpp
  PUBLIC OpenMP::OpenMP_CXX)
# So that it links into a shared object. Static thread-local storage would keep Python from loading that.
set_target_properties(portbench_portable PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(portbench_portable PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>")
# The loops of fills and copies are compiled here. One that straddles two cache lines is a third slower.
target_compile_options(portbench_portable PRIVATE "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-falign-loops=64>")
target_compile_features(portbench_portable PUBLIC cxx_std_20)
target_sources(portbench_portable PRIVATE backend/host/exact_dot.cpp)
set_source_files_properties(backend/host/exact_dot.cpp PROPERTIES
  COMPILE_OPTIONS "-ffp-contract=off;-fno-fast-math;-Wno-psabi")

if(portbench_has_cuda)
  target_sources(portbench_portable PRIVATE
    backend/cuda/box_cut.cpp backend/cuda/box_layout.cpp backend/cuda/box_loops.cpp
    backend/cuda/cuda.cpp backend/cuda/devices.cpp backend/cuda/index_dividers.cpp
    backend/cuda/memory.cpp backend/cuda/pool_setup.cpp backend/cuda/copy.cu
    backend/cuda/transfer.cpp backend/cuda/placement.cpp backend/cuda/streams.cpp)
  set_source_files_properties(backend/cuda/box_cut.cpp backend/cuda/box_layout.cpp backend/cuda/box_loops.cpp
    backend/cuda/cuda.cpp backend/cuda/index_dividers.cpp
    backend/cuda/memory.cpp backend/cuda/pool_setup.cpp backend/cuda/transfer.cpp
    backend/cuda/placement.cpp backend/cuda/streams.cpp PROPERTIES UNITY_GROUP cuda)
  # So that a program links only the runtime calls that it uses.
  target_compile_options(portbench_portable PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-ffunction-sections>")
  string(JOIN "," architectures ${CMAKE_CUDA_ARCHITECTURES})
  set_source_files_properties(backend/cuda/devices.cpp PROPERTIES
    COMPILE_DEFINITIONS "PORTBENCH_CUDA_ARCHITECTURES=\"${architectures}\"")
  target_link_libraries(portbench_portable PUBLIC CUDA::cudart_static)
  target_compile_options(portbench_portable PUBLIC
    "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr;-Xcompiler=-fopenmp>")
else()
  target_sources(portbench_portable PRIVATE backend/cuda/devices_absent.cpp)
endif()
