portbench_module(render PUBLIC portbench::base PRIVATE Boost::headers fmt::fmt)
