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

/// Above 0: `2.5`, `500ms`, `2min`.
double parse_seconds(std::string_view text);

/// `5%` is 0.05. The sign is needed, since a bare 0.5 could mean either.
double parse_share(std::string_view text);

/// `204.8GB/s`; a bare number is in GB/s.
double parse_bytes_per_second(std::string_view text);

/// `20 G items/s`.
double parse_items_per_second(std::string_view text);

/// `700 W`.
double parse_watts(std::string_view text);

/// `30 TFLOP/s`.
double parse_flops_per_second(std::string_view text);

}  // namespace portbench::base
