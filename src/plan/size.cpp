#include "portbench/plan/size.hpp"

#include <fmt/format.h>

#include <bit>
#include <cctype>

#include "portbench/base/errors.hpp"
#include "portbench/base/numbers.hpp"
#include "portbench/base/text.hpp"

namespace portbench::plan {
namespace {

using base::UsageError;

Size parse_size(const std::string& text) {
  if (!text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0) {
    if (base::lower_case(text) == "auto") return {};
    throw UsageError(
        fmt::format("unknown size '{}'; did you mean 'auto'? Others read 1e6, 64MiB or 75%", text));
  }
  const base::Quantity quantity = base::split_unit(text);
  if (quantity.unit.empty()) return {Size::Kind::elements, base::parse_scaled(text, 1)};
  if (quantity.unit != "%") return {Size::Kind::bytes, base::parse_bytes(text)};
  const double percent = base::to_number(quantity.number).value_or(0);
  if (percent <= 0 || percent > 100) {
    throw UsageError(fmt::format("'{}' is not a share above 0% and up to 100%", text));
  }
  return {Size::Kind::share, 0, percent};
}

}  // namespace

std::string Size::text() const {
  switch (kind) {
    case Size::Kind::automatic:
      return "auto";
    case Size::Kind::bytes:
      return base::bytes_text(count);
    case Size::Kind::share:
      return fmt::format("{}%", percent);
    case Size::Kind::elements:
      break;
  }
  const auto bits = static_cast<std::uint64_t>(count);
  if (count > 4096 && std::has_single_bit(bits)) return fmt::format("2^{}", std::countr_zero(bits));
  return std::to_string(count);
}

std::vector<Size> parse_sizes(std::string_view text) {
  const std::vector<std::string> parts = base::split(text, ':');
  if (parts.size() == 1) return {parse_size(parts[0])};
  if (parts.size() != 3 || !base::lower_case(parts[2]).starts_with('x')) {
    throw UsageError(fmt::format("'{}' should read FIRST:LAST:xFACTOR, as in 1KiB:1GiB:x4", text));
  }
  const Size first = parse_size(parts[0]);
  const Size last = parse_size(parts[1]);
  const std::int64_t factor = base::parse_count(parts[2].substr(1), 2, INT64_MAX);
  if (first.kind != last.kind ||
      (first.kind != Size::Kind::elements && first.kind != Size::Kind::bytes)) {
    throw UsageError(fmt::format("both ends of '{}' must be elements, or both bytes", text));
  }
  if (first.count < 1 || first.count > last.count) {
    throw UsageError(fmt::format("'{}' must start above 0, and not above its end", text));
  }
  std::vector<Size> sizes{first};
  while (sizes.back().count <= last.count / factor)
    sizes.push_back({first.kind, sizes.back().count * factor});
  return sizes;
}

}  // namespace portbench::plan
