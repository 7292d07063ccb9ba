portbench_module(bench PUBLIC portbench::base PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
