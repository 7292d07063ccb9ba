portbench_module(compare PUBLIC portbench::import portbench::render PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
