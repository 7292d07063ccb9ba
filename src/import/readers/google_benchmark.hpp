#pragma once

#include <string>

#include "portbench/import/names.hpp"

namespace portbench::imports {

inline constexpr std::string_view google_benchmark_tool = "Google Benchmark";

/// Only cases that have a time. Its own `compare.py` wants a row for each sample, and dashboards
/// want one for each case.
std::string to_google_benchmark(const Result& result, bool row_for_each_sample);

}  // namespace portbench::imports
