portbench_module(cluster PUBLIC portbench::measure PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
