portbench_module(accept PUBLIC portbench::import portbench::plan portbench::judge PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
