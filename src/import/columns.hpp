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

/// Numbers that may each have a unit after them, converted to the unit of the last.
struct Quantities {
  std::vector<std::optional<double>> values;
  std::string unit;
};
Quantities read_quantities(Column column, char separator);

enum class Dimension { time, rate };
std::optional<Dimension> dimension_of_unit(std::string_view unit);

/// Whether each field is a time without a date.
bool is_time_of_day(const Column& column);

/// Seconds since 1970; or plain numbers, as they are.
std::vector<double> read_times(const Column& column);

/// The time of a result: it starts with its year, or is as old Google Benchmarks write it.
std::optional<double> read_time(std::string_view text);

/// Whether a column or a counter of this name is a rate, so that higher is better.
bool names_a_rate(const std::string& name);
bool has_word(const std::string& name, const std::vector<std::string>& wanted);

}  // namespace portbench::imports
