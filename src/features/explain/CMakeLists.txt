portbench_module(explain PUBLIC portbench::render portbench::results PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

# The executable holds the probe, so that it can be copied alone, and users' own executables have it too.
target_include_directories(portbench_explain PRIVATE "${PROJECT_BINARY_DIR}/include/probe")
target_compile_definitions(portbench_explain PRIVATE "PORTBENCH_PROBE=\"$<TARGET_FILE:portbench_probe>\""
  "PORTBENCH_TO_BUNDLE=\"${to_bundle}\"")
add_dependencies(portbench_explain portbench_probe)
set_source_files_properties(probe_image.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  OBJECT_DEPENDS "${PROJECT_BINARY_DIR}/src/probe/libportbench_probe.so")
