portbench_module(gate PUBLIC portbench::compare portbench::measure PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
