#pragma once

#include <string_view>

#include "portbench/results/result.hpp"

namespace portbench::results {

inline constexpr std::string_view babelstream_impl = "babelstream";

/// Sets `about` and `stands_for` from the axes of a case that BabelStream ran.
void describe_babelstream_case(CaseResult& result);

bool looks_like_babelstream(std::string_view text);

/// The text that one or more runs of BabelStream printed, each taken as a device. The average
/// stands for the median. Throws UsageError.
Result from_babelstream(std::string_view text);

}  // namespace portbench::results
