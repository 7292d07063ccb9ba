#pragma once

#include <optional>
#include <string>

// What the path of a stored result says: when it ran, of which commit, and in which variant.
namespace portbench::imports {

/// Of a date that starts with its year, and the time of day if that follows.
std::optional<double> time_in_name(const std::string& path);

/// Empty if it has none.
std::string commit_in_name(const std::string& path);

/// Whether its numbers hold a date whose order is not theirs, as in 31-03-2026 or Mar-31.
bool has_other_date(const std::string& path);

/// How much of a name is taken to count the runs, besides dates and commits.
enum class Counting { nothing, lone_numbers, last_number, first_number, all_digits };

/// The words that are left, such as "nightly gcc json" of nightly/2026-01-31-gcc.json.
std::string variant_in_name(const std::string& path, Counting counting);

}  // namespace portbench::imports
