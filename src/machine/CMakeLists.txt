portbench_module(machine PRIVATE portbench::bench portbench::portable fmt::fmt Hwloc::Hwloc)
