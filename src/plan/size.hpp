#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace portbench::plan {

/// A size as it was asked for. What it comes to depends on the case and the machine.
struct Size {
  enum class Kind { automatic, elements, bytes, share };

  Kind kind = Kind::automatic;
  std::int64_t count = 0;  ///< elements, or bytes an array
  double percent = 0;      ///< of total memory, for all arrays

  /// One spelling for equal sizes, so that `1e6` and `1000000` give one id.
  std::string text() const;

  friend auto operator<=>(const Size&, const Size&) = default;
};

/// One size, or the several of a sweep such as `1KiB:1GiB:x4`. Throws UsageError.
std::vector<Size> parse_sizes(std::string_view text);

using Extents = std::vector<std::int64_t>;

inline constexpr int highest_rank = 7;

/// `2x3x4`. Throws UsageError.
Extents parse_extents(std::string_view text);
std::string extents_text(const Extents& extents);

/// Extents of about equal length whose product is `elements` or a little more. From 2^20 elements
/// on, no two are equal, so that swapped indices show, and the excess is under 5%.
Extents choose_extents(std::int64_t elements, int rank);

}  // namespace portbench::plan
