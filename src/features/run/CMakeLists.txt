portbench_module(run PUBLIC portbench::judge portbench::results PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
