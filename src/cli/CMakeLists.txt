portbench_module(cli
  SOURCES
    arguments.cpp
    devices.cpp
    execution.cpp
    exit_code.cpp
    export.cpp
    list.cpp
    output.cpp
    program.cpp
    resume.cpp
    run.cpp
    validate.cpp
  PUBLIC portbench::measure portbench::report
  PRIVATE CLI11::CLI11 fmt::fmt)

add_executable(portbench main.cpp)
target_link_libraries(portbench PRIVATE portbench::cli portbench::kernels)
set_target_properties(portbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
