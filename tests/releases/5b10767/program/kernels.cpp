// Kernels in both forms of the first release.

#include "portbench/kernels/own_kernels.hpp"

namespace portbench::kernels {

struct Halve {
  static constexpr ArrayKernel kernel{.name = "halve",
                                      .family = "own",
                                      .summary = "y = x / 2 + y / 2",
                                      .inputs = 1,
                                      .outputs = 1,
                                      .passes = 3,
                                      .vendors = Vendors::none,
                                      .static_ranks = {1, 1}};
  static constexpr std::array names{"y", "x"};
  static constexpr int roundings = 1;

  static double reference(double x, double y) { return x / 2 + y / 2; }

  template <class T>
  PORTBENCH_FUNCTION T operator()(T x, T y) const {
    return x / 2 + y / 2;
  }

  static void tuned(const auto& exec, const auto& y, const auto& x) { axpby(exec, 0.5, x, 0.5, y); }
};

/// Its name is free for users in the first release.
struct Stencil {
  static constexpr bool integers = false;

  static bench::KernelSpec spec() {
    bench::KernelSpec spec = array_spec({.name = "stencil",
                                         .family = "own",
                                         .summary = "y = x + x, and the sum of x x",
                                         .inputs = 1,
                                         .outputs = 1,
                                         .passes = 3,
                                         .vendors = Vendors::none});
    spec.impls = {{"mine"}, {"theirs", {"serial"}}};
    spec.takes_traits = false;
    spec.params = {{"check", "how the elements are checked", {"from"}, {"from", "index"}}};
    spec.traffic = [](const bench::Case& wanted) {
      const std::int64_t bytes = wanted.elements() * bench::element_bytes(wanted.type);
      return bench::Traffic{3 * bytes, wanted.elements(), 20 * bytes};
    };
    return spec;
  }

  struct Twice {
    template <class T>
    PORTBENCH_FUNCTION T operator()(T x) const {
      return x + x;
    }
  };

  template <class Exec, class T>
  class On final : public ArrayWorkload {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : ArrayWorkload(target, wanted, seed), exec_(target.exec()) {}

    bench::Run bind(const std::string& /*impl*/) override {
      using Space = Exec::memory_space;
      return
          [this, x = x_.view<View<const T, dynamic_rank, Space>>(),
           y = y_.view<View<T, dynamic_rank, Space>>(), sum = sum_.view<View<double, 0, Space>>()] {
            transform(exec_, y, Twice{}, x);
            dot_into(exec_, sum, x);
          };
    }

    bench::Outcome check(const std::string& /*impl*/, const bench::Run& run) override {
      reset();
      const SumCheck passes{x_, x_, ElementType::f64, [&] {
                              run();
                              return sum_.get(0);
                            }};
      bench::Outcome outcome = passes.exact_pass();
      reset();
      run();
      const Reference reference =
          wanted().params.at("check") == "from"
              ? reference_from([](double x) { return 2 * x; }, std::array{x_.pattern()})
              : reference_by_index([this](Index i) { return 2 * x_.input()(i); });
      outcome.require(y_.verify(reference, rounding_tolerance(y_.type(), 1)));
      outcome.require(verify_untouched());
      return outcome;
    }

   private:
    const Exec& exec_;
    Array& y_ = add_array("y", Role::output);
    Array& x_ = add_array("x", Role::input, form());
    Array& sum_ = add_scalar("the sum", ElementType::f64);
  };
};

template <>
void add_own_kernels<CompiledBackend>(bench::Catalog& catalog) {
  add<Elementwise<Halve>, CompiledBackend>(catalog);
  add<Stencil, CompiledBackend>(catalog);
}

}  // namespace portbench::kernels
