# portbench_module(NAME SOURCES ... [PUBLIC ...] [PRIVATE ...])
#
# Makes the current folder a library whose headers are <portbench/NAME/...>. Each module has an
# include folder of its own, holding one link, so a file can include only what its module links.
function(portbench_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  set(include_folder "${PROJECT_BINARY_DIR}/include/${name}")
  file(MAKE_DIRECTORY "${include_folder}/portbench")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${include_folder}/portbench/${name}" SYMBOLIC)

  add_library(portbench_${name} STATIC ${arg_SOURCES})
  add_library(portbench::${name} ALIAS portbench_${name})
  target_include_directories(portbench_${name} PUBLIC "$<BUILD_INTERFACE:${include_folder}>")
  target_link_libraries(portbench_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()
