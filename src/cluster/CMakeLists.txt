portbench_module(cluster
  SOURCES health_run.cpp mpi.cpp mpi_library.cpp ranks.cpp together.cpp
  PUBLIC portbench::measure
  PRIVATE fmt::fmt fmt::fmt nlohmann_json::nlohmann_json)
