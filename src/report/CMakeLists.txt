portbench_module(report
  SOURCES
    axes.cpp
    case_table.cpp
    csv.cpp
    document.cpp
    junit.cpp
    listing.cpp
    machine_summary.cpp
    markdown.cpp
    progress.cpp
    terminal.cpp
    validation_table.cpp
  PUBLIC portbench::results
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
