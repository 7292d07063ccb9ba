#pragma once

#include "portbench/kernels/stream/copy.hpp"
#include "portbench/kernels/view/raw_copy.hpp"
#include "portbench/portable/deep_copy.hpp"

namespace portbench::kernels {

/// for (i, j, ...) to(i, j, ...) = from(i, j, ...);
///
/// `from` has the case's layout, and `to` the opposite one; from `stride`, `right`.
struct Relayout {
  static constexpr bool integers = false;
  static constexpr ArrayKernel kernel{.name = "relayout",
                                      .family = "view",
                                      .summary = "a copy into the opposite layout",
                                      .inputs = 1,
                                      .outputs = 1,
                                      .passes = 2,
                                      .vendors = Vendors::none,
                                      .static_ranks = {1, 0}};

  static bench::KernelSpec spec() {
    bench::KernelSpec spec = array_spec(kernel);
    spec.ranks = {2, 0, 1, 3, 4, 5, 6, 7};
    return spec;
  }

  template <class Exec, class T>
  class On final : public ArrayWorkload {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : ArrayWorkload(target, wanted, seed), exec_(target.exec()) {}

    bench::Run bind(const std::string& impl) override {
      if (impl != "raw") {
        return with_view_types<T, typename Exec::memory_space, kernel.forms()>(
            wanted(), impl, [&](auto types) { return bind_views(impl, types); });
      }
      const std::vector<Index>& extents = wanted().extents;
      RawCopy<T> copy(extents, opposite() == "left", to_.data<T>(),
                      raw_strides(extents, opposite()), from_.data<T>(),
                      raw_strides(extents, wanted().layout));
      return [this, copy]() mutable { copy.run(exec_); };
    }

    bench::Outcome check(const std::string& /*impl*/, const bench::Run& run) override {
      return check_copy(run, to_, from_);
    }

   private:
    std::string opposite() const { return wanted().layout == "right" ? "left" : "right"; }

    template <class Types>
    PORTBENCH_SET_UP bench::Run bind_views(const std::string& impl, Types /*types*/) {
      using Input = Types::Input;
      using Output = Types::Output;
      const IndexedUpdate<Copy, false, Output, Input, 1> body{
          {}, to_.view<Output>(), {from_.view<Input>()}};
      if (impl == "tuned")
        return make_run([this, body] { deep_copy(exec_, body.output, body.inputs[0]); });
      return make_run([this, body] { parallel_for(exec_, indices_of(body.output), body); });
    }

    const Exec& exec_;
    Array& to_ = add_array("the copy", Role::output, {form().type, form().extents, opposite()});
    Array& from_ = add_array("the source", Role::input);
  };
};

}  // namespace portbench::kernels
