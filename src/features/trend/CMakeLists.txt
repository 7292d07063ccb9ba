portbench_module(trend PUBLIC portbench::import portbench::render PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
