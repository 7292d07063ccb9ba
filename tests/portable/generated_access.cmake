# Script: compiles SOURCE to PTX, and requires each trait's instruction with it and not without it.
cmake_minimum_required(VERSION 3.25)
execute_process(
  COMMAND "${NVCC}" -std=c++20 -O3 --expt-relaxed-constexpr "-I${INCLUDE}" -ptx "${SOURCE}"
          -o access_kernels.ptx
  COMMAND_ERROR_IS_FATAL ANY)
file(READ access_kernels.ptx ptx)

function(read_body variable kernel)
  string(REGEX MATCH "\\.entry ${kernel}\\(.*" rest "${ptx}")
  string(FIND "${rest}" "\n}" end)
  string(SUBSTRING "${rest}" 0 ${end} body)
  string(REPLACE "${kernel}" "kernel" body "${body}")
  set(${variable} "${body}" PARENT_SCOPE)
endfunction()

function(require_difference with without instruction)
  read_body(body_with ${with})
  read_body(body_without ${without})
  if(NOT body_with MATCHES "${instruction}" OR body_without MATCHES "${instruction}" OR NOT body_without)
    message(SEND_ERROR "${instruction} should be in ${with} and not in ${without}:\n${body_with}")
  endif()
endfunction()

require_difference(with_random_access with_none "ld\\.global\\.nc")
require_difference(with_restrict with_none "ld\\.global\\.nc")
require_difference(with_atomic with_none "(atom|red)\\.[a-z.]*add")
require_difference(pair_with_aligned pair_with_none "ld\\.[a-z.]*v2\\.f32")

# The benchmarks compile one GPU loop for these two traits.
read_body(restricted with_restrict)
read_body(read_only with_random_access)
if(NOT restricted STREQUAL read_only)
  message(SEND_ERROR "restrict now differs from random_access, and needs its own loops:\n${restricted}")
endif()
