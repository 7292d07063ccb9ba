portbench_module(run PUBLIC portbench::render portbench::results PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
