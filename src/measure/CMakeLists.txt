portbench_module(measure PUBLIC portbench::plan portbench::results PRIVATE benchmark::benchmark fmt::fmt nlohmann_json::nlohmann_json)
