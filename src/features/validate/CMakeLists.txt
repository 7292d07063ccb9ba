portbench_module(validate PUBLIC portbench::run PRIVATE fmt::fmt)
