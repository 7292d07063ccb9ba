#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "portbench/import/table.hpp"

// Numbers and times as spreadsheets spell them. One field may be ambiguous where its column is not.
// A column that stays ambiguous, or a field that fits no reading, throws UsageError with its line.
namespace portbench::imports {

/// Whether it is empty, or a mark such as N/A.
bool is_blank(const Field& field);

/// Nothing for a blank field, and for all fields of a column of text.
std::vector<std::optional<double>> read_numbers(const Column& column, char separator);

/// A number, and the unit after it if there is one. Durations such as 1m15s are in seconds.
struct Quantity {
  std::optional<double> value;
  std::string unit;
};
std::vector<Quantity> read_quantities(Column column, char separator);

/// Whether each field is a time without a date.
bool is_time_of_day(const Column& column);

/// Seconds since 1970; or plain numbers, as they are.
std::vector<double> read_times(const Column& column);

/// The time of a result: it starts with its year, or is as old Google Benchmarks write it.
std::optional<double> read_time(std::string_view text);

}  // namespace portbench::imports
