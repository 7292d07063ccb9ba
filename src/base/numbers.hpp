#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Numbers as users type them. Everything here throws UsageError, and nothing wraps.
namespace portbench::base {

/// A number and what follows it: "1.5 GiB" is {"1.5", "GiB"}.
struct Quantity {
  std::string number;
  std::string unit;
};
Quantity split_unit(std::string_view text);

/// `1000`, `1e6`, `2^20` or `1.5`, times `scale`, exactly. The product must be whole.
std::int64_t parse_scaled(std::string_view text, std::int64_t scale);

std::int64_t parse_count(std::string_view text, std::int64_t lowest, std::int64_t highest);

/// `64MiB`, `1 GB`.
std::int64_t parse_bytes(std::string_view text);

/// The shortest exact spelling that `parse_bytes` reads.
std::string bytes_text(std::int64_t bytes);

/// A number above 0, in any unit that converts to `usual`. A bare number is in that unit.
double parse_quantity(std::string_view text, const std::string& usual);

/// `2.5`, `500ms`, `2min`.
inline double parse_seconds(std::string_view text) { return parse_quantity(text, "s"); }

/// `5%` is 0.05. The sign is needed, since a bare 0.5 could mean either.
double parse_share(std::string_view text);

}  // namespace portbench::base
