#include "portbench/portable/detail/overlap.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <vector>

namespace portbench::detail {
namespace {

/// Decides whether some whole numbers k, each within its bounds, give sum(k * step) == target.
/// Largest step first: in nested layouts the smaller steps leave each k two choices at most.
class StepSearch {
 public:
  void add(Index step, Index low, Index high) {
    if (step == 0 || low == high) return;
    bounds_[step].low += low;
    bounds_[step].high += high;
  }

  bool reaches(Index target) { return reaches(target, bounds_.begin()); }

 private:
  struct Bounds {
    Index low = 0;
    Index high = 0;
  };
  using Steps = std::map<Index, Bounds, std::greater<>>;

  static Index floor_divide(Index a, Index b) { return a / b - (a % b < 0 ? 1 : 0); }

  bool reaches(Index target, Steps::const_iterator term) {
    if (term == bounds_.end()) return target == 0;
    if (--tries_left_ < 0) return true;
    Bounds rest;
    Index common = 0;
    for (auto later = std::next(term); later != bounds_.end(); ++later) {
      rest.low += later->first * later->second.low;
      rest.high += later->first * later->second.high;
      common = std::gcd(common, later->first);
    }
    const auto& [step, bounds] = *term;
    if (target % std::gcd(common, step) != 0) return false;
    const Index first = std::max(bounds.low, -floor_divide(rest.high - target, step));
    const Index last = std::min(bounds.high, floor_divide(target - rest.low, step));
    for (Index k = first; k <= last; ++k) {
      if (reaches(target - k * step, std::next(term)) || --tries_left_ < 0) return true;
    }
    return false;
  }

  Steps bounds_;
  int tries_left_ = 100'000;
};

Index address_of(const Region& region) {
  return static_cast<Index>(reinterpret_cast<std::uintptr_t>(region.data));
}

/// Whether two different indices lead to one element.
bool repeats_elements(const Shape<>& shape) {
  if (shape.layout() != Layout::stride || shape.size() == 0) return false;
  for (int d = 0; d < shape.rank(); ++d) {
    if (shape.extent(d) == 1) continue;
    // Take d as the first dimension in which the two indices differ, by 1 or more.
    StepSearch search;
    search.add(shape.stride(d), 0, shape.extent(d) - 2);
    for (int later = d + 1; later < shape.rank(); ++later) {
      search.add(shape.stride(later), 1 - shape.extent(later), shape.extent(later) - 1);
    }
    if (search.reaches(-shape.stride(d))) return true;
  }
  return false;
}

}  // namespace

bool overlap(const Region& a, const Region& b) {
  const auto a_bytes = static_cast<Index>(a.element_bytes);
  const auto b_bytes = static_cast<Index>(b.element_bytes);
  const Index a_span = a.shape.span() * a_bytes;
  const Index b_span = b.shape.span() * b_bytes;
  const Index distance = address_of(b) - address_of(a);
  if (a_span == 0 || b_span == 0 || distance >= a_span || -distance >= b_span) return false;

  const Index unit = std::gcd(std::gcd(a_bytes, b_bytes), distance);
  StepSearch search;
  search.add(unit, 1 - b_bytes / unit, a_bytes / unit - 1);
  for (int d = 0; d < max_rank; ++d) {
    if (a.shape.extent(d) > 1) search.add(a.shape.stride(d) * a_bytes, 0, a.shape.extent(d) - 1);
    if (b.shape.extent(d) > 1) search.add(b.shape.stride(d) * b_bytes, 1 - b.shape.extent(d), 0);
  }
  return search.reaches(distance);
}

void require_safe_to_write(const Region& output, std::span<const Region> inputs) {
  if (repeats_elements(output.shape)) {
    native::fail("the destination's strides lead several indices to one element");
  }
  for (const Region& input : inputs) {
    const bool same = input.data == output.data && input.shape == output.shape;
    if (!same && overlap(output, input)) {
      native::fail("the destination overlaps an operand: copy that operand to a temporary first");
    }
  }
}

}  // namespace portbench::detail
