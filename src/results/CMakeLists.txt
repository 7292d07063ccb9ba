# Asked anew at every build; the file changes only when the answer does.
add_custom_target(portbench_commit
  COMMAND "${CMAKE_COMMAND}" "-DCOMMIT=${PORTBENCH_COMMIT}" "-DSOURCE=${PROJECT_SOURCE_DIR}"
          "-DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/commit.hpp" -P "${PROJECT_SOURCE_DIR}/cmake/Commit.cmake"
  BYPRODUCTS "${CMAKE_CURRENT_BINARY_DIR}/commit.hpp" VERBATIM)

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" cxx_flags)
if(PORTBENCH_SANITIZE)
  string(APPEND cxx_flags " -fsanitize=${PORTBENCH_SANITIZE}")
endif()
if(portbench_has_cuda)
  set(cuda_compiler "${CMAKE_CUDA_COMPILER_ID} ${CMAKE_CUDA_COMPILER_VERSION}")
  string(JOIN "," architectures ${CMAKE_CUDA_ARCHITECTURES})
  string(STRIP "${CMAKE_CUDA_FLAGS} ${CMAKE_CUDA_FLAGS_${build_type}} architectures=${architectures}" cuda_flags)
endif()
configure_file(build_info.cpp.in build_info.cpp @ONLY)

portbench_module(results
  SOURCES "${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp"
  PUBLIC portbench::bench portbench::machine
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
add_dependencies(portbench_results portbench_commit)
# The codec must get through a fleet's files.
set_source_files_properties(codec.cpp PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O1>")
