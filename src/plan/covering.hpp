#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace portbench::plan {

/// For each axis, the number of one of its values.
using Combination = std::vector<std::size_t>;

/// A few of the combinations of axes with these `counts` of values, such that any two values that
/// occur together in a valid combination also do in a chosen one. The seed varies the choice.
std::vector<Combination> cover_pairs(const std::vector<std::size_t>& counts,
                                     const std::function<bool(const Combination&)>& is_valid,
                                     std::uint64_t seed);

}  // namespace portbench::plan
