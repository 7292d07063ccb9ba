portbench_module(analysis
  SOURCES
    acceptance.cpp
    bisection.cpp
    change_points.cpp
    compare.cpp
    contract.cpp
    differences.cpp
    evidence.cpp
    findings.cpp
    fleet.cpp
    health.cpp
    health/sensors.cpp
    health/speeds.cpp
    host_names.cpp
    likeness.cpp
    limits.cpp
    platforms.cpp
    roofline.cpp
    sequential.cpp
    specification.cpp
    standings.cpp
    statistics.cpp
    trend.cpp
    unlike_runs.cpp
    verdict.cpp
  PUBLIC portbench::results
  PRIVATE portbench::plan Boost::headers fmt::fmt)
