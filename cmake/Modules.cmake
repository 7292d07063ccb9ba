# portbench_module(NAME [SOURCES ...] [PUBLIC ...] [PRIVATE ...])
#
# Makes the current folder a library whose headers are <portbench/NAME/...>. Each module has an
# include folder of its own, holding one link, so a file can include only what its module links.
# A module of the driver takes all the sources in its folder, but for those of a `main`.
function(portbench_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  if(NOT name MATCHES "^(portable|kernels)$")
    file(GLOB_RECURSE own CONFIGURE_DEPENDS *.cpp)
    list(FILTER own EXCLUDE REGEX "main\\.cpp$")
    list(APPEND arg_SOURCES ${own})
  endif()
  set(include_folder "${PROJECT_BINARY_DIR}/include/${name}")
  file(MAKE_DIRECTORY "${include_folder}/portbench")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${include_folder}/portbench/${name}" SYMBOLIC)

  add_library(portbench_${name} STATIC ${arg_SOURCES})
  add_library(portbench::${name} ALIAS portbench_${name})
  set_target_properties(portbench_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(portbench_${name} PUBLIC "$<BUILD_INTERFACE:${include_folder}>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  # An installed copy has no more use for libraries that are only headers.
  list(TRANSFORM arg_PRIVATE REPLACE "^((Boost|CLI11|nlohmann_json)::.*)" "$<BUILD_INTERFACE:\\1>")
  target_link_libraries(portbench_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(name STREQUAL "portable")
    install(TARGETS portbench_${name} EXPORT portable)
  else()
    install(TARGETS portbench_${name} EXPORT driver)
  endif()

  # Most of the time to compile a small file goes into the standard headers and their templates, so a
  # module's SOURCES are compiled as one file. Sources that are added later stay apart.
  set_target_properties(portbench_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${arg_SOURCES} PROPERTIES UNITY_GROUP ${name})

  # Nothing that is timed lies in the driver, and -O3 would double the time to build it.
  if(NOT name MATCHES "^(portable|kernels)$")
    target_compile_options(portbench_${name} PRIVATE "$<$<CONFIG:Release>:-Og>")
  endif()
endfunction()
