portbench_module(base PRIVATE Boost::headers fmt::fmt nlohmann_json::nlohmann_json)
# This holds the JSON parser, which must get through a fleet's files.
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O1>")
