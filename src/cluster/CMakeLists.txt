portbench_module(cluster
  SOURCES health_run.cpp mpi.cpp ranks.cpp together.cpp
  PUBLIC portbench::measure
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
