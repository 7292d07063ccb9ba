portbench_module(health PUBLIC portbench::cluster portbench::run PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
