portbench_module(import PUBLIC portbench::results PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
