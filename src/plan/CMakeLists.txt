# The files in configs/ become part of the executable.
file(GLOB configs CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/configs/*.json")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${configs})
set(builtin_configs "")
foreach(config IN LISTS configs)
  get_filename_component(name "${config}" NAME_WE)
  file(READ "${config}" text)
  string(APPEND builtin_configs "{\"${name}\", R\"config(${text})config\"},\n")
endforeach()
configure_file(builtin_configs.cpp.in builtin_configs.cpp @ONLY)

portbench_module(plan
  SOURCES
    awkward_shapes.cpp
    config_file.cpp
    covering.cpp
    entries.cpp
    expansion.cpp
    extents.cpp
    health_plan.cpp
    json_document.cpp
    keys.cpp
    numbers.cpp
    plan.cpp
    planner.cpp
    selection.cpp
    settings.cpp
    size.cpp
    sizing.cpp
    trials.cpp
    versus.cpp
    "${CMAKE_CURRENT_BINARY_DIR}/builtin_configs.cpp"
  PUBLIC portbench::bench portbench::machine
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
