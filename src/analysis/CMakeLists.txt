portbench_module(analysis
  SOURCES
    change_points.cpp
    compare.cpp
    differences.cpp
    sequential.cpp
    statistics.cpp
    trend.cpp
    verdict.cpp
  PUBLIC portbench::results
  PRIVATE Boost::headers fmt::fmt)
