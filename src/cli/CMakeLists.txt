portbench_module(cli
  SOURCES
    accept.cpp
    arguments.cpp
    bisect.cpp
    compare.cpp
    completion.cpp
    devices.cpp
    execution.cpp
    exit_code.cpp
    export.cpp
    flags.cpp
    gate.cpp
    gating.cpp
    health.cpp
    launch.cpp
    list.cpp
    manual.cpp
    output.cpp
    program.cpp
    report.cpp
    request.cpp
    resume.cpp
    run.cpp
    spec.cpp
    trend.cpp
    validate.cpp
    verdicts.cpp
  PUBLIC portbench::cluster portbench::gate portbench::report
  PRIVATE CLI11::CLI11 fmt::fmt)

add_executable(portbench main.cpp)
# The kernels come first. Of two copies of a standard template the linker keeps the first, and the
# `std` baselines must not get the driver's, which is hardly optimised.
target_link_libraries(portbench PRIVATE portbench::kernels portbench::cli)
set_target_properties(portbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
if(PORTBENCH_KOKKOS)
  target_compile_definitions(portbench PRIVATE PORTBENCH_WITH_KOKKOS)
  target_link_libraries(portbench PRIVATE portbench_kokkos)
endif()
