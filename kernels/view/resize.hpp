#pragma once

#include "portbench/kernels/support/elementwise.hpp"
#include "portbench/kernels/view/raw_copy.hpp"
#include "portbench/portable/resize.hpp"

namespace portbench::kernels {

/// Allocates a view whose first extent is an eighth longer and whose last is an eighth shorter,
/// copies the common corner, zeroes the rest, and frees the previous run's result.
struct Resize {
  static constexpr bool integers = false;

  static std::vector<Index> new_extents(std::vector<Index> extents) {
    if (extents.size() > 1) extents.back() -= extents.back() / 8;
    if (!extents.empty())
      extents.front() = bench::checked_sum(extents.front(), extents.front() / 8 + 1);
    return extents;
  }

  static std::vector<Index> corner_of(std::vector<Index> extents) {
    if (extents.size() > 1) extents.back() = new_extents(extents).back();
    return extents;
  }

  static bench::KernelSpec spec() {
    bench::KernelSpec spec = array_spec({.name = "resize",
                                         .family = "view",
                                         .summary = "new extents, keeping the common corner",
                                         .inputs = 1,
                                         .outputs = 3,
                                         .passes = 0,
                                         .vendors = Vendors::none});
    spec.impls = {{"tuned"}, {"raw"}};
    spec.takes_traits = false;
    spec.traffic = [](const bench::Case& wanted) {
      const auto bytes_of = [&](const std::vector<Index>& extents) {
        return bench::checked_product(bench::Case{.rank = 0, .extents = extents}.elements(),
                                      bench::element_bytes(wanted.type));
      };
      const Index written = bytes_of(new_extents(wanted.extents));
      // Two results are alive at once, beside the guarded copy that is checked.
      return bench::Traffic{
          bench::checked_sum(written, bytes_of(corner_of(wanted.extents))), wanted.elements(),
          bench::checked_sum(array_footprint_bytes(wanted), bench::checked_product(written, 3))};
    };
    return spec;
  }

  /// The old value at a logical index of the result, or 0 outside the old extents.
  static double expected_at(Index index, const std::vector<Index>& old,
                            const std::vector<Index>& now, const Pattern& values) {
    Index old_index = 0;
    Index weight = 1;
    for (std::size_t d = old.size(); d-- > 0; index /= now[d], weight *= old[d]) {
      if (index % now[d] >= old[d]) return 0;
      old_index += index % now[d] * weight;
    }
    return values(old_index);
  }

  template <class Exec, class T>
  class On final : public ArrayWorkload {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : ArrayWorkload(target, wanted, seed), exec_(target.exec()) {}

    bench::Run bind(const std::string& impl) override {
      return [this, raw = impl == "raw"] {
        result_ = raw ? resized_by_hand() : resized();
        if (checking_)
          exec_.copy_bytes(checked_.data<T>(), result_.data(),
                           checked_.geometry().elements() * sizeof(T));
      };
    }

    bench::Outcome check(const std::string& /*impl*/, const bench::Run& run) override {
      checking_ = true;
      const bench::Outcome outcome =
          check_exact(run, checked_, reference_by_index([this](Index i) {
                        return expected_at(i, wanted().extents, extents_, old_.input());
                      }));
      checking_ = false;
      return outcome;
    }

   private:
    using Elements = View<T, dynamic_rank, typename Exec::memory_space>;

    Elements resized() const {
      Elements view = old_.view<Elements>();
      resize(exec_, view, Extents(extents_));
      return view;
    }

    /// The view only owns the zeroed memory.
    Elements resized_by_hand() const {
      const Elements memory("result", {checked_.geometry().elements()});
      RawCopy<T>(corner_of(wanted().extents), layout_ == "left", memory.data(),
                 raw_strides(extents_, layout_), old_.data<T>(),
                 raw_strides(wanted().extents, wanted().layout))
          .run(exec_);
      return memory;
    }

    const Exec& exec_;
    std::vector<Index> extents_ = new_extents(wanted().extents);
    std::string layout_ = wanted().layout == "left" ? "left" : "right";
    Array& checked_ = add_array("the result", Role::output, {form().type, extents_, layout_});
    Array& old_ = add_array("the old view", Role::input);
    Elements result_;
  };
};

}  // namespace portbench::kernels
