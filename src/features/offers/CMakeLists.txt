portbench_module(offers PUBLIC portbench::accept portbench::health PRIVATE fmt::fmt)
