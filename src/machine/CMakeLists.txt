portbench_module(machine
  SOURCES affinity.cpp limits.cpp machine.cpp topology.cpp
  PRIVATE portbench::bench portbench::portable Hwloc::Hwloc)
