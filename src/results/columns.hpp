#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "portbench/results/table.hpp"

// Numbers and times as spreadsheets spell them. One field may be ambiguous where its column is not.
// A column that stays ambiguous, or a field that fits no reading, throws UsageError with its line.
namespace portbench::results {

/// Nothing for an empty field or a mark such as N/A; and for all fields of a column of text.
std::vector<std::optional<double>> read_numbers(const Column& column, char separator);

/// Seconds since 1970; or plain numbers, as they are.
std::vector<double> read_times(const Column& column);

/// The time of a result: it starts with its year, or is as old Google Benchmarks write it.
std::optional<double> read_time(std::string_view text);

}  // namespace portbench::results
