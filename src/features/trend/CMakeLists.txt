portbench_module(trend PUBLIC portbench::import portbench::judge PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
