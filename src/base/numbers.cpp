#include "portbench/base/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <limits>
#include <vector>

#include "portbench/base/errors.hpp"
#include "portbench/base/text.hpp"
#include "portbench/base/units.hpp"

namespace portbench::base {
namespace {

Unit typed_unit(const std::string& dimension, std::string_view typed) {
  const std::vector<Unit> units = units_of(dimension);
  std::vector<std::string> names(units.size());
  std::ranges::transform(units, names.begin(), &Unit::name);
  return *std::ranges::find(units, choose("unit", typed, names), &Unit::name);
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

/// Exact arithmetic on one typed number.
class Exact {
 public:
  explicit Exact(std::string_view text) : text_(trim(text)) {}

  std::int64_t times(std::int64_t scale) const {
    if (text_.starts_with('-')) fail("is negative");
    if (text_.find(',') != std::string_view::npos) {
      fail(
          "has a comma; write numbers without separators, with a decimal point, and several as a "
          "list");
    }
    const std::size_t caret = text_.find('^');
    const Wide value =
        caret == std::string_view::npos ? decimal(scale) : product(power(caret), scale);
    if (value > std::numeric_limits<std::int64_t>::max()) too_large();
    return static_cast<std::int64_t>(value);
  }

 private:
  using Wide = __uint128_t;

  [[noreturn]] void fail(std::string_view problem) const {
    throw UsageError(fmt::format("'{}' {}", text_.substr(0, 60), problem));
  }
  [[noreturn]] void too_large() const { fail("is too large: it overflows the limit of 63 bits"); }

  Wide product(Wide a, Wide b) const {
    Wide result = 0;
    if (__builtin_mul_overflow(a, b, &result) || result >> 126U != 0) too_large();
    return result;
  }

  Wide digits(std::string_view text) const {
    if (!all_digits(text)) fail("is not a number; write it as 1000, 1e6 or 2^20");
    Wide value = 0;
    for (const char digit : text) value = product(value, 10) + (digit - '0');
    return value;
  }

  Wide power(std::size_t caret) const {
    const Wide base = digits(trim(text_.substr(0, caret)));
    const std::string_view typed = trim(text_.substr(caret + 1));
    if (typed.starts_with('-')) fail("is not a whole number");
    Wide value = 1;
    for (Wide n = std::min<Wide>(digits(typed), 200); n > 0; --n) value = product(value, base);
    return value;
  }

  Wide decimal(std::int64_t scale) const {
    const std::size_t e = text_.find_first_of("eE");
    std::string mantissa(text_.substr(0, e));
    if (mantissa.size() > 1 && mantissa[0] == '0' && is_digit(mantissa[1])) {
      fail("starts with a zero; a comma separates the items of a list, never thousands");
    }
    int exponent = 0;
    if (e != std::string_view::npos) {
      std::string_view typed = text_.substr(e + 1);
      const int sign = typed.starts_with('-') ? -1 : 1;
      if (typed.starts_with('-') || typed.starts_with('+')) typed.remove_prefix(1);
      exponent = sign * static_cast<int>(std::min<Wide>(digits(typed), 200));
    }
    if (const std::size_t point = mantissa.find('.'); point != std::string::npos) {
      mantissa.erase(point, 1);
      exponent -= static_cast<int>(mantissa.size() - point);
    }
    Wide value = product(digits(mantissa), scale);
    for (; exponent > 0; --exponent) value = product(value, 10);
    for (; exponent < 0; ++exponent, value /= 10) {
      if (value % 10 != 0)
        fail(scale == 1 ? "is not a whole number" : "of this unit is not a whole number of bytes");
    }
    return value;
  }

  std::string_view text_;
};

}  // namespace

Quantity split_unit(std::string_view text) {
  text = trim(text);
  const std::size_t last = text.find_last_of("0123456789.");
  if (last == std::string_view::npos) return {std::string(text), ""};
  return {std::string(text.substr(0, last + 1)), std::string(trim(text.substr(last + 1)))};
}

std::int64_t parse_scaled(std::string_view text, std::int64_t scale) {
  return Exact(text).times(scale);
}

std::int64_t parse_count(std::string_view text, std::int64_t lowest, std::int64_t highest) {
  const std::int64_t value = parse_scaled(text, 1);
  if (value < lowest || value > highest) {
    throw UsageError(fmt::format("{} is outside {} to {}; the nearest choice is {}", value, lowest,
                                 highest, std::clamp(value, lowest, highest)));
  }
  return value;
}

std::int64_t parse_bytes(std::string_view text) {
  const Quantity quantity = split_unit(text);
  return parse_scaled(
      quantity.number,
      quantity.unit.empty() ? 1 : static_cast<std::int64_t>(typed_unit("B", quantity.unit).factor));
}

std::string bytes_text(std::int64_t bytes) {
  std::string shortest = fmt::format("{}B", bytes);
  std::int64_t smallest = bytes;
  for (const Unit& unit : units_of("B")) {
    const auto value = static_cast<std::int64_t>(unit.factor);
    if (bytes % value != 0 || bytes / value >= smallest) continue;
    smallest = bytes / value;
    shortest = fmt::format("{}{}", smallest, unit.name);
  }
  return shortest;
}

double parse_quantity(std::string_view text, const std::string& usual) {
  const Quantity quantity = split_unit(text);
  const auto number = to_number(quantity.number);
  if (!(number > 0)) throw UsageError(fmt::format("'{}' is not a number above 0", text));
  const std::string dimension = unit_named(usual).dimension;
  const double value =
      *number * typed_unit(dimension, quantity.unit.empty() ? usual : quantity.unit).factor;
  const double highest = dimension == "s" ? 1e7 : (dimension == "B/s" ? 1e15 : 1e21);
  if (value > highest)
    throw UsageError(
        fmt::format("'{}' is too large: the limit is {} {}", text, highest, dimension));
  return value;
}

double parse_share(std::string_view text) {
  const Quantity quantity = split_unit(text);
  const auto percent = to_number(quantity.number);
  if (quantity.unit != "%" || !(percent >= 0) || *percent > 1e18)
    throw UsageError(fmt::format("'{}' should be a percentage with its sign, such as 5%", text));
  return *percent / 100;
}

}  // namespace portbench::base
