#include "portbench/plan/extents.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "portbench/base/errors.hpp"
#include "portbench/base/numbers.hpp"
#include "portbench/base/text.hpp"
#include "portbench/bench/case.hpp"

namespace portbench::plan {
namespace {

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

Extents parse_extents(std::string_view text) {
  const std::vector<std::string> parts = base::split(base::lower_case(text), 'x');
  if (parts.size() > highest_rank) {
    throw base::UsageError(
        fmt::format("'{}' has {} extents; the limit is {}", text, parts.size(), highest_rank));
  }
  Extents extents;
  std::int64_t product = 1;
  for (const std::string& part : parts) {
    if (part.empty()) throw base::UsageError(fmt::format("'{}' should read like 2x3x4", text));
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
