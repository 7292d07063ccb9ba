#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "portbench/bench/outcome.hpp"
#include "portbench/kernels/support/job.hpp"
#include "portbench/kernels/support/target.hpp"

namespace portbench::kernels {

struct ArrayForm {
  ElementType type = ElementType::f64;
  std::vector<Index> extents;
  std::string layout = "right";
  Index offset = 0;  ///< elements between an aligned address and the first element
};

/// Sets `expected[k]` for each logical index `indices[k]`. Many threads call it at once.
using Reference = std::function<void(std::span<const Index> indices, std::span<double> expected)>;

/// One operand of a benchmark, between two guard bands in a back end's memory.
class Array {
 public:
  static constexpr Index guard_bytes = 4096;

  /// `ordinal` tells a case's arrays apart: each has its own values and its own sentinel, so that
  /// copying one guard band over another shows too.
  Array(Target& target, std::string name, ArrayForm form, std::uint64_t seed, int ordinal);

  const std::string& name() const { return name_; }
  ElementType type() const { return form_.type; }
  const ArrayForm& form() const { return form_; }
  const Geometry& geometry() const { return geometry_; }
  std::uint64_t key() const { return key_; }
  /// What the last `fill` wrote.
  const Pattern& pattern() const { return pattern_; }

  template <class T>
  T* data() const {
    return reinterpret_cast<T*>(buffer_.data + guard_bytes + form_.offset * size_of(type()));
  }

  /// The elements as the view type `V`, laid out by the library.
  template <AnyView V>
  PORTBENCH_SET_UP V view() const {
    return V(data<typename V::value_type>(), shape(), buffer_.owner.get());
  }

  void fill(const Pattern& pattern);
  /// The values that runs start from: `Pattern::input` unless they are set.
  void set_input(const Pattern& input) { input_ = input; }
  const Pattern& input() const { return input_; }
  void fill_input() { fill(input_); }
  void fill_poison() { fill(Pattern::poison(type(), key_)); }

  /// Compares every element with the reference, and every gap and guard with the sentinel.
  bench::Outcome verify(const Reference& reference, double tolerance) const;
  bench::Outcome verify_unchanged() const;
  /// For a scalar whose value is checked elsewhere.
  bench::Outcome verify_guards() const;

  /// One value, by position from the first element. The guard bands can be reached too.
  double get(Index position) const;
  void set(Index position, double value);

  Shape<> shape() const;

 private:
  Index guard_elements() const { return guard_bytes / static_cast<Index>(size_of(type())); }
  std::byte* address(Index position) const;
  bench::Outcome verify_guard(Index begin, Index count, const std::string& side) const;

  Target* target_;
  std::string name_;
  ArrayForm form_;
  Geometry geometry_;
  std::uint64_t key_;
  double sentinel_;
  Pattern input_;
  Pattern pattern_;
  Buffer buffer_;
};

}  // namespace portbench::kernels
