#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace portbench::plan {

using Extents = std::vector<std::int64_t>;

inline constexpr int highest_rank = 7;

/// `2x3x4`. Throws UsageError.
Extents parse_extents(std::string_view text);
std::string extents_text(const Extents& extents);

/// Extents of about equal length whose product is `elements` or a little more. From 2^20 elements
/// on, no two are equal, so that swapped indices show, and the excess is under 5%.
Extents choose_extents(std::int64_t elements, int rank);

}  // namespace portbench::plan
