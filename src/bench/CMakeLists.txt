portbench_module(bench SOURCES case.cpp catalog.cpp fault.cpp input_file.cpp text.cpp PRIVATE Boost::headers fmt::fmt)
