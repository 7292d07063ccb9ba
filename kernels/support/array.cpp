#include "portbench/kernels/support/array.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "portbench/kernels/support/reference.hpp"

namespace portbench::kernels {

// The sentinel is finite: a NaN would survive an in-place update past the end, and hide it.
Array::Array(Target& target, std::string name, ArrayForm form, std::uint64_t seed, int ordinal)
    : target_(&target),
      name_(std::move(name)),
      form_(std::move(form)),
      geometry_(form_.extents, form_.layout),
      key_(mix(mix(seed + 1) + ordinal + 1)),
      sentinel_(201 + 5 * ordinal),
      input_(Pattern::input(type(), key_)),
      buffer_(target.allocate(
          name_, (form_.offset + geometry_.span()) * size_of(type()) + 2 * guard_bytes)) {}

Shape<> Array::shape() const {
  const Extents extents(form_.extents);
  if (form_.layout != "stride") {
    return {extents, form_.layout == "left" ? Layout::left : Layout::right};
  }
  if (extents.rank() == 1) return strided_shape(extents, {2});
  std::vector<Index> wider = form_.extents;
  if (!wider.empty()) wider.back() += Geometry::row_gap;
  const Shape<> whole{Extents(wider)};
  std::vector<Index> strides(wider.size());
  for (int d = 0; d < extents.rank(); ++d) strides[d] = whole.stride(d);
  return strided_shape(extents, strides);
}

std::byte* Array::address(Index position) const {
  return data<std::byte>() + position * static_cast<Index>(size_of(type()));
}

void Array::fill(const Pattern& pattern) {
  pattern_ = pattern;
  target_->fill({data<std::byte>(), type(), geometry_, guard_elements() + form_.offset,
                 guard_elements(), pattern, sentinel_});
}

bench::Outcome Array::verify(const Reference& reference, double tolerance) const {
  const Comparison comparison{name_, type(), geometry_, reference, tolerance, sentinel_};
  bench::Outcome outcome{.tolerance = tolerance};
  const auto chunk = static_cast<Index>(Target::chunk_bytes / size_of(type()));
  for (Index begin = 0; begin < geometry_.span(); begin += chunk) {
    const Index count = std::min(chunk, geometry_.span() - begin);
    comparison.add(target_->read(address(begin), count * size_of(type())), begin, count, outcome);
  }
  outcome.require(verify_guards());
  return outcome;
}

bench::Outcome Array::verify_unchanged() const {
  return verify([this](std::span<const Index> indices,
                       std::span<double> expected) { pattern_.evaluate(indices, expected.data()); },
                0);
}

bench::Outcome Array::verify_guards() const {
  bench::Outcome outcome =
      verify_guard(-guard_elements() - form_.offset, guard_elements() + form_.offset, "before");
  outcome.require(verify_guard(geometry_.span(), guard_elements(), "after"));
  return outcome;
}

bench::Outcome Array::verify_guard(Index begin, Index count, const std::string& side) const {
  std::vector<double> values(count);
  widen(type(), target_->read(address(begin), count * size_of(type())), values);
  const auto wrong = std::ranges::find_if(values, [&](double v) { return v != sentinel_; });
  if (wrong == values.end()) return {};
  return {.mismatch = {{"the guard band " + side + " " + name_, begin + (wrong - values.begin()),
                        sentinel_, *wrong}}};
}

double Array::get(Index position) const {
  double value = 0;
  widen(type(), target_->read(address(position), size_of(type())), {&value, 1});
  return value;
}

void Array::set(Index position, double value) {
  with_type(type(), [&]<class T>(T) {
    // Integers have no NaN, and wrap.
    T narrow{};
    if constexpr (std::is_floating_point_v<T>) {
      narrow = static_cast<T>(value);
    } else if (!std::isnan(value)) {
      narrow = static_cast<T>(static_cast<std::int64_t>(value));
    }
    target_->write(address(position), &narrow, sizeof(T));
  });
}

}  // namespace portbench::kernels
