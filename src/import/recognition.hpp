#pragma once

#include <optional>
#include <string_view>

#include "portbench/import/names.hpp"

// Which tool wrote a text is told by the text alone. Both throw UsageError for a damaged one.
namespace portbench::imports {

inline constexpr const char* unknown_format =
    "it is not a portbench result, nor the output of STREAM, BabelStream, nvbandwidth, nvbench, "
    "hyperfine or Google Benchmark";

/// Nothing if it is of no known tool.
std::optional<Result> parse_known_result(std::string_view text);

Result parse_any_result(std::string_view text);

bool looks_like_json(std::string_view text);

}  // namespace portbench::imports
