portbench_module(import PUBLIC portbench::results PRIVATE Boost::headers fmt::fmt nlohmann_json::nlohmann_json)
