portbench_module(gate
  SOURCES
    builds.cpp
    command_harness.cpp
    contest.cpp
    duel.cpp
    gate.cpp
    gbench_harness.cpp
    metric.cpp
    portbench_harness.cpp
    removals.cpp
    repository.cpp
    subprocess.cpp
    workers.cpp
  PUBLIC portbench::analysis portbench::measure
  PRIVATE Boost::headers fmt::fmt)
