#include "portbench/kernels/arrays/array.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "portbench/kernels/checks/reference.hpp"

namespace portbench::kernels {
namespace {

constexpr Index visited_at_once = Index{1} << 16U;

}  // namespace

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

Shape<> ArrayForm::shape() const {
  const Extents lengths(extents);
  if (layout != "stride") return {lengths, layout == "left" ? Layout::left : Layout::right};
  if (lengths.rank() == 1) return strided_shape(lengths, {2});
  std::vector<Index> wider = extents;
  if (!wider.empty()) wider.back() += Geometry::row_gap;
  const Shape<> whole{Extents(wider)};
  return strided_shape(lengths, std::span(whole.all_strides()).first(wider.size()));
}

std::byte* Array::address(Index position) const {
  return data<std::byte>() + position * static_cast<Index>(size_of(type()));
}

void Array::fill(const Pattern& pattern) {
  pattern_ = pattern;
  holds_host_input_ = false;
  target_->fill({data<std::byte>(), type(), geometry_, guard_elements() + form_.offset,
                 guard_elements(), pattern, sentinel_});
}

// The back end's own fill comes first. It writes the guard bands, and lets each thread touch its
// pages.
void Array::fill_input() {
  fill(input_);
  if (!host_input_) return;
  const auto chunk = static_cast<Index>(Target::chunk_bytes / size_of(type()));
  std::vector<std::byte> staged(std::min(chunk, geometry_.span()) * size_of(type()));
  for (Index begin = 0; begin < geometry_.span(); begin += chunk) {
    const Index count = std::min(chunk, geometry_.span() - begin);
    for_each_piece(count, [&](Index first, Index length) {
      with_stored_type(type(), [&]<class T>(T) {
        T* to = reinterpret_cast<T*>(staged.data()) + first;
        for (Geometry::Cursor cursor(geometry_, begin + first); length > 0;) {
          const Geometry::Run run = cursor.next(length);
          for (Index k = 0; k < run.count; ++k) {
            *to++ = static_cast<T>(
                run.first == Geometry::gap ? sentinel_ : host_input_(run.first + k * run.step));
          }
          length -= run.count;
        }
      });
    });
    target_->write(address(begin), staged.data(), count * size_of(type()));
  }
  holds_host_input_ = true;
}

void Array::visit_elements(Index begin, Index count,
                           const std::function<void(Index, Index, double)>& visit) const {
  std::vector<double> values(count);
  widen(type(), target_->read(address(begin), count * size_of(type())), values);
  Geometry::Cursor cursor(geometry_, begin);
  for (Index place = 0; place < count;) {
    const Geometry::Run run = cursor.next(count - place);
    for (Index k = 0; k < run.count && run.first != Geometry::gap; ++k)
      visit(begin + place + k, run.first + k * run.step, values[place + k]);
    place += run.count;
  }
}

double Array::filled_at(Index position) const {
  const Index index = Geometry::Cursor(geometry_, position).next(1).first;
  return holds_host_input_ ? host_input_(index) : pattern_(index);
}

std::vector<double> Array::read_all() const {
  std::vector<double> values(geometry_.elements());
  for (Index begin = 0; begin < geometry_.span(); begin += visited_at_once) {
    visit_elements(begin, std::min(visited_at_once, geometry_.span() - begin),
                   [&](Index, Index index, double value) { values[index] = value; });
  }
  return values;
}

std::optional<Index> Array::last_changed() const {
  std::optional<Index> last;
  for (Index end = geometry_.span(); end > 0 && !last; end -= visited_at_once) {
    const Index count = std::min(visited_at_once, end);
    visit_elements(end - count, count, [&](Index position, Index, double value) {
      if (relative_error(filled_at(position), value) > 0) last = position;
    });
  }
  return last;
}

bench::Outcome Array::verify(const Reference& reference, double tolerance, double absolute) const {
  const Comparison comparison{name_, type(), geometry_, reference, tolerance, sentinel_, absolute};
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
  if (holds_host_input_) return verify(reference_by_index(std::cref(host_input_)), 0);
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
  with_stored_type(type(), [&]<class T>(T) {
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
