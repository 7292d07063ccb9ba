#include "portbench/plan/size.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cctype>
#include <cmath>
#include <tuple>

#include "portbench/base/errors.hpp"
#include "portbench/base/numbers.hpp"
#include "portbench/base/text.hpp"
#include "portbench/bench/case.hpp"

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

std::int64_t divide_up(std::int64_t a, std::int64_t b) { return a / b + (a % b != 0 ? 1 : 0); }

/// Appends two extents whose product is closest above `rest`, unlike the others if possible.
void finish(Extents& extents, std::int64_t rest) {
  constexpr std::int64_t candidates = 6;
  const auto root = static_cast<std::int64_t>(std::sqrt(static_cast<double>(rest)));
  const std::int64_t start = root - root / 50;
  const auto cost = [&](std::int64_t shorter) {
    const std::int64_t longer = divide_up(rest, shorter);
    const std::int64_t excess = (shorter - rest % shorter) % shorter;
    const bool repeats =
        shorter == longer || base::contains(extents, shorter) || base::contains(extents, longer);
    return std::tuple(excess > rest / 25, repeats, excess);
  };
  std::int64_t best = start;
  for (std::int64_t shorter = start; shorter > std::max<std::int64_t>(start - 2 * candidates, 0);
       --shorter) {
    const bool settled = shorter <= start - candidates && !std::get<1>(cost(best));
    if (!settled && (shorter > 1 || rest < 4) && cost(shorter) < cost(best)) best = shorter;
  }
  extents.push_back(best);
  extents.push_back(divide_up(rest, best));
}

}  // namespace

std::string Size::text() const {
  if (kind == Kind::automatic) return "auto";
  if (kind == Kind::bytes) return base::bytes_text(count);
  if (kind == Kind::share) return fmt::format("{}%", percent);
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

Extents parse_extents(std::string_view text) {
  const std::vector<std::string> parts = base::split(base::lower_case(text), 'x');
  if (parts.size() > highest_rank) {
    throw UsageError(
        fmt::format("'{}' has {} extents; the limit is {}", text, parts.size(), highest_rank));
  }
  Extents extents;
  std::int64_t product = 1;
  for (const std::string& part : parts) {
    if (part.empty()) throw UsageError(fmt::format("'{}' should read like 2x3x4", text));
    extents.push_back(base::parse_scaled(part, 1));
    product = bench::checked_product(product, std::max<std::int64_t>(extents.back(), 1));
  }
  return extents;
}

std::string extents_text(const Extents& extents) { return fmt::to_string(fmt::join(extents, "x")); }

Extents choose_extents(std::int64_t elements, int rank) {
  if (rank <= 1 || elements == 0) {
    Extents extents(rank, 1);
    if (rank > 0) extents[0] = elements;
    return extents;
  }
  const double mean = std::pow(static_cast<double>(elements), 1.0 / rank);
  const double spacing = std::max(1.0, mean / 25);
  Extents extents;
  std::int64_t product = 1;
  for (int d = 0; d < rank - 2; ++d) {
    const double wanted = std::floor(mean + spacing * (d - (rank - 1) / 2.0));
    extents.push_back(static_cast<std::int64_t>(std::max(wanted, 1.0)));
    product *= extents.back();
  }
  finish(extents, divide_up(elements, product));
  return extents;
}

}  // namespace portbench::plan
