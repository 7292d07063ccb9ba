portbench_module(measure
  SOURCES
    assessment.cpp
    batching.cpp
    device_watch.cpp
    environment.cpp
    group.cpp
    protocol.cpp
    ratios.cpp
    sample.cpp
    supervisor.cpp
    validation.cpp
    worker.cpp
    worker_process.cpp
  PUBLIC portbench::plan portbench::results
  PRIVATE benchmark::benchmark fmt::fmt nlohmann_json::nlohmann_json)
