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
  SOURCES "${CMAKE_CURRENT_BINARY_DIR}/builtin_configs.cpp"
  PUBLIC portbench::bench portbench::machine
  PRIVATE fmt::fmt)
