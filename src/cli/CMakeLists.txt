portbench_module(cli
  PUBLIC portbench::accept portbench::gate portbench::offers portbench::trend portbench::validate
  PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)

add_executable(portbench main.cpp)
# The kernels come first. Of two copies of a standard template the linker keeps the first, and the
# `std` baselines must not get the driver's, which is hardly optimised.
target_link_libraries(portbench PRIVATE portbench::kernels portbench::cli)
set_target_properties(portbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
if(PORTBENCH_KOKKOS)
  target_compile_definitions(portbench PRIVATE PORTBENCH_WITH_KOKKOS)
  target_link_libraries(portbench PRIVATE portbench_kokkos)
endif()
