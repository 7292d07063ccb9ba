portbench_module(judge PUBLIC portbench::render PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
