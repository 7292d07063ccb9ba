portbench_module(machine
  SOURCES affinity.cpp limits.cpp machine.cpp nvml.cpp peaks.cpp sensors.cpp system_settings.cpp topology.cpp
  PRIVATE portbench::bench portbench::portable fmt::fmt Hwloc::Hwloc)
