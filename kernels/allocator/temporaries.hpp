#pragma once

#include <cmath>

#include "portbench/kernels/allocator/allocator_workload.hpp"
#include "portbench/kernels/checks/reference.hpp"
#include "portbench/portable/dynamic_array.hpp"

namespace portbench::kernels {

/// parallel for (i) df[i] = derivatives of x sqrt(x y), in forward mode. Each of the two variables
/// and three operations makes a dynamic array. Under `shared` a group takes its points one by one.
struct Temporaries {
  static constexpr bool integers = false;
  static constexpr Index arrays_a_point = 5;
  static inline const std::vector<std::string> placements{"thread", "packed", "shared",
                                                          "interleaved"};

  static Index derivatives(const bench::Case& wanted) {
    return std::stoll(wanted.params.at("derivatives"));
  }

  static Room room(const bench::Case& wanted) {
    const Index bytes = derivatives(wanted) * Index{sizeof(double)};
    const Index points = bench::checked_sum(wanted.elements(), 32);  // a warp may be partial
    Room room = room_for(bench::checked_product(points, arrays_a_point), bytes + 16);
    room.largest_block = 32 * bytes;  // or a warp would fall back on a block for each lane
    room.other_bytes = bench::checked_product(wanted.elements(), 3 * bytes + 16);
    return room;
  }

  static bench::KernelSpec spec() {
    bench::KernelSpec spec =
        allocator_spec({.name = "temporaries",
                        .summary = "forward-mode derivatives on dynamic arrays",
                        .room = room});
    spec.params = {{"placement", "of a group's arrays", placements, placements},
                   {"derivatives", "of each number", {"8"}, {"1", "8", "37", "300"}, 8192}};
    // Longer arrays get fewer points, and so no more memory.
    spec.most_auto_elements = [usual = spec.most_auto_elements](const bench::Case& wanted) {
      return usual(wanted) * 8 / std::max<Index>(derivatives(wanted), 8);
    };
    return spec;
  }

  template <Placement P, class Allocator>
  struct Body {
    Allocator allocator;
    Index points;
    Index count;
    const double* values;  ///< x of all points, then y
    const double* seeds;   ///< their derivatives, with the points fastest
    double* result;
    Index* failures;

    struct Number {
      double value;
      DynamicArray<double, P, Allocator> slopes;
    };

    PORTBENCH_RARE_FUNCTION Number variable(Index which, Index point, const Group& group) const {
      const double* const first = seeds + which * count * points + point;
      return {values[which * points + point], {allocator, first, count, points, group}};
    }

    /// The chain rule, for a function of a and b with these partial derivatives.
    PORTBENCH_RARE_FUNCTION Number chain(double value, double by_a, const Number& a, double by_b,
                                         const Number& b, const Group& group) const {
      const Index size = a.slopes && b.slopes ? count : 0;
      Number number{value, {allocator, size, Contents::uninitialised, group}};
      number.slopes.for_own_elements(
          [&](Index k) { number.slopes[k] = by_a * a.slopes[k] + by_b * b.slopes[k]; });
      return number;
    }

    PORTBENCH_FUNCTION void evaluate(Index point, const Group& group) const {
      const Number x = variable(0, point, group);
      const Number y = variable(1, point, group);
      const Number xy = chain(x.value * y.value, y.value, x, x.value, y, group);
      const double root = std::sqrt(xy.value);
      const Number r = chain(root, 0.5 / root, xy, 0, xy, group);
      const Number f = chain(x.value * root, root, x, x.value, r, group);
      if (!f.slopes) detail::native::atomic_add<Index>(failures, 1);
      f.slopes.copy_to(result + point, points);
    }

    PORTBENCH_FUNCTION void operator()(Index i) const {
      const Group group = Group::converged();
      const int turns = P == Placement::shared ? group.size() : 1;
      for (int turn = 0; turn < turns; ++turn)
        evaluate(P == Placement::shared ? group.broadcast(i, turn) : i, group);
    }
  };

  template <class Exec, std::same_as<double>>
  class On final : public AllocatorWorkload<Exec> {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : AllocatorWorkload<Exec>(target, wanted, seed, room(wanted)) {}

    bench::Run bind(const std::string& impl) override {
      const std::string& name = this->wanted().params.at("placement");
      if (name == "packed") return bind_as<Placement::packed>(impl);
      if (name == "shared") return bind_as<Placement::shared>(impl);
      return name == "thread" ? bind_as<Placement::thread>(impl)
                              : bind_as<Placement::interleaved>(impl);
    }

    /// d(x^1.5 y^0.5) = 1.5 sqrt(x y) dx + 0.5 x sqrt(x / y) dy.
    bench::Outcome check(const std::string& impl, const bench::Run& run) override {
      this->reset();
      run();
      const Reference analytic = reference_by_index([this, points = this->threads_](Index i) {
        const double x = values_.input()(i % points);
        const double y = values_.input()(points + i % points);
        return 1.5 * std::sqrt(x * y) * seeds_.input()(i) +
               0.5 * x * std::sqrt(x / y) * seeds_.input()(count_ * points + i);
      });
      bench::Outcome outcome = result_.verify(analytic, rounding_tolerance(ElementType::f64, 8));
      outcome.require(this->verify_untouched());
      const bench::Outcome books = this->verify_books(impl);
      return books.passed() ? outcome : books;
    }

   private:
    using Role = ArrayWorkload::Role;

    template <Placement P>
    bench::Run bind_as(const std::string& impl) {
      return this->with_allocator(impl, [&, this]<class Allocator>(const Allocator& allocator) {
        const Body<P, Allocator> body{allocator,
                                      this->threads_,
                                      count_,
                                      values_.template data<double>(),
                                      seeds_.template data<double>(),
                                      result_.template data<double>(),
                                      this->failures(impl)};
        return make_run([this, body] { parallel_for(this->exec_, this->threads_, body); });
      });
    }

    Array& add_doubles(const char* name, Role role, Index each) {
      return this->add_array(name, role, {.extents = {each * this->threads_}});
    }

    Index count_ = derivatives(this->wanted());
    Array& result_ = add_doubles("the derivatives", Role::output, count_);
    Array& values_ = add_doubles("x and y", Role::input, 2);
    Array& seeds_ = add_doubles("the derivatives of x and y", Role::input, 2 * count_);
  };
};

}  // namespace portbench::kernels
