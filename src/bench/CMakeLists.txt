portbench_module(bench SOURCES axis.cpp case.cpp catalog.cpp fault.cpp input_file.cpp interrupt.cpp shared_library.cpp text.cpp PRIVATE Boost::headers fmt::fmt ${CMAKE_DL_LIBS})
