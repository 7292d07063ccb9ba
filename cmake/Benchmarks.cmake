# portbench_cuda_copy(VARIABLE SOURCE...)
#
# Gives .cu files that include these sources. A source is compiled once by the host compiler alone and
# once by nvcc, through which a CPU loop would be neither inlined nor vectorised.
function(portbench_cuda_copy variable)
  set(copies "")
  foreach(source IN LISTS ARGN)
    get_filename_component(path "${source}" ABSOLUTE)
    string(MAKE_C_IDENTIFIER "${source}" name)
    file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}.cu" CONTENT "#include \"${path}\"\n")
    list(APPEND copies "${CMAKE_CURRENT_BINARY_DIR}/${name}.cu")
  endforeach()
  set(${variable} ${copies} PARENT_SCOPE)
endfunction()

# portbench_add_benchmark(NAME [NO_BUILTIN_KERNELS] SOURCE...)
#
# The whole tool, with the kernels that these sources add in add_own_kernels. They stand beside the
# built-in kernels unless those are left out.
function(portbench_add_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_BUILTIN_KERNELS" "" "")
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS} "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/own_main.cpp")
  if(arg_NO_BUILTIN_KERNELS)
    target_compile_definitions(${name} PRIVATE PORTBENCH_NO_BUILTIN_KERNELS)
  endif()
  target_link_libraries(${name} PRIVATE portbench::driver)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    target_compile_options(${name} PRIVATE -O3)  # or it would time unoptimised code
  endif()
  if(portbench_HAS_CUDA)
    portbench_cuda_copy(on_gpu ${arg_UNPARSED_ARGUMENTS})
    target_sources(${name} PRIVATE ${on_gpu})
    target_compile_definitions(${name} PRIVATE PORTBENCH_OWN_CUDA)
  endif()
endfunction()
