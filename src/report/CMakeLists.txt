portbench_module(report
  SOURCES
    acceptance.cpp
    axes.cpp
    case_table.cpp
    comparison.cpp
    csv.cpp
    document.cpp
    html/answer.cpp
    html/charts.cpp
    html/conditions.cpp
    html/markup.cpp
    html/page.cpp
    html/purchase.cpp
    html/rivals.cpp
    html/scale.cpp
    html/sweeps.cpp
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
