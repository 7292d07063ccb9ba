#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The one table of units, which reads, converts and shows every figure.
namespace portbench::base {

enum class Better { unknown, lower, higher };

struct Unit {
  std::string name;       ///< as it is shown, such as "GB/s"; empty for a plain number
  std::string dimension;  ///< shared by the units that convert into each other, such as "B/s"
  double factor = 1;      ///< one of it, in its dimension
  Better better = Better::unknown;

  bool is_rate() const { return dimension.ends_with("/s"); }
  double of(double value) const { return value / factor; }
};

/// Reads `ms`, `MiB/s`, `ops/ms`, `ns/op` or `Gbps`. Any other text is a dimension of its own.
Unit unit_named(std::string_view text);

/// What the name of a column or counter says, as in `solve (ms)`, `ops_per_second` or `latency`.
/// The direction stays unknown where the name can be read both ways, as `tok_s` can.
Unit unit_in_name(std::string_view name);

/// The units in which users may type this dimension.
std::vector<Unit> units_of(const std::string& dimension);

/// The largest of a dimension's units that the value fills, or else its smallest.
Unit fitting_unit(double value, const std::string& dimension);

/// Three significant digits, or more, and all of those before the point.
std::string number_text(double value, int digits = 3);
/// `value` is in the unit's dimension.
std::string quantity_text(double value, const Unit& unit, int digits = 3);

std::string format_bytes(std::int64_t bytes);
std::string format_seconds(double seconds);
/// In Gb/s, as the makers of networks name it.
std::string format_port_rate(double bytes_per_second);

}  // namespace portbench::base
