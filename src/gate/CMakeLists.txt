portbench_module(gate
  SOURCES duel.cpp gate.cpp removals.cpp sides.cpp
  PUBLIC portbench::analysis portbench::measure
  PRIVATE fmt::fmt)
