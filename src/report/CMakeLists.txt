portbench_module(report
  SOURCES
    axes.cpp
    case_table.cpp
    comparison.cpp
    csv.cpp
    document.cpp
    junit.cpp
    listing.cpp
    machine_summary.cpp
    markdown.cpp
    progress.cpp
    terminal.cpp
    trends.cpp
    validation_table.cpp
  PUBLIC portbench::analysis
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
