portbench_module(render PUBLIC portbench::base PRIVATE fmt::fmt)
