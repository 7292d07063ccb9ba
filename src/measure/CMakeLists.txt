portbench_module(measure PUBLIC portbench::plan portbench::results PRIVATE benchmark::benchmark fmt::fmt nlohmann_json::nlohmann_json)
# It has the loop that is timed.
set_source_files_properties(worker.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O2)
