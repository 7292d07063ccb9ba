#pragma once

#include "portbench/kernels/support/elementwise.hpp"
#include "portbench/portable/deep_copy.hpp"

namespace portbench::kernels {

/// A blocking copy between the host and the back end's memory, with the case's layout on both
/// sides. On CPU back ends both sides are host memory.
struct Transfer {
  static constexpr bool integers = false;

  static bench::KernelSpec spec() {
    bench::KernelSpec spec = array_spec({.name = "transfer",
                                         .family = "view",
                                         .summary = "a copy between the host and the device",
                                         .inputs = 1,
                                         .outputs = 1,
                                         .passes = 1,
                                         .vendors = Vendors::none});
    spec.impls = {{"tuned"}, {"raw"}};
    spec.takes_traits = false;
    spec.auto_elements = Index{1} << 24U;
    spec.params = {{"direction", "which way the data go", {"to_device"}, {"to_device", "to_host"}},
                   {"memory", "the host's side", {"pageable"}, {"pageable", "pinned"}}};
    adjust_traffic(spec, [](bench::Traffic& traffic, const bench::Case& wanted) {
      traffic.crosses_bus = true;
      if (wanted.device)
        traffic.host_footprint_bytes = traffic.footprint_bytes;  // an array, and a packed stage
    });
    add_obstacle(spec, [](const bench::Case& wanted) {
      return wanted.params.at("memory") == "pinned" && !wanted.device
                 ? "pinned memory needs a GPU back end"
                 : "";
    });
    return spec;
  }

  template <class Exec, class T>
  class On final : public ArrayWorkload {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : ArrayWorkload(target, wanted, seed),
          exec_(target.exec()),
          to_(add_array("the copy", Role::output, form(),
                        to_host_ ? &target.host_side(pinned_) : nullptr)),
          from_(add_array("the source", Role::input, form(),
                          to_host_ ? nullptr : &target.host_side(pinned_))) {}

    bench::Run bind(const std::string& impl) override {
      if (impl != "raw")
        return pinned_ ? bind_views<typename Exec::staging_space>() : bind_views<HostSpace>();
      return [this, rows = to_.geometry().rows()] {
        if (rows.count == 1) {
          exec_.copy_bytes(to_.data<T>(), from_.data<T>(), rows.length * sizeof(T));
        } else {
          const std::size_t pitch = rows.pitch * sizeof(T);
          exec_.copy_rows(to_.data<T>(), pitch, from_.data<T>(), pitch, rows.length * sizeof(T),
                          rows.count);
        }
        exec_.fence();
      };
    }

    bench::Outcome check(const std::string& /*impl*/, const bench::Run& run) override {
      return check_copy(run, to_, from_);
    }

   private:
    template <class HostSide>
    bench::Run bind_views() {
      using DeviceSide = Exec::memory_space;
      return to_host_ ? bind_copy<HostSide, DeviceSide>() : bind_copy<DeviceSide, HostSide>();
    }

    template <class ToSpace, class FromSpace>
    bench::Run bind_copy() {
      return make_run([this, to = to_.view<View<T, dynamic_rank, ToSpace>>(),
                       from = from_.view<View<const T, dynamic_rank, FromSpace>>()] {
        deep_copy(exec_, to, from);
        exec_.fence();
      });
    }

    const Exec& exec_;
    bool to_host_ = wanted().params.at("direction") == "to_host";
    bool pinned_ = wanted().params.at("memory") == "pinned";
    Array& to_;
    Array& from_;
  };
};

}  // namespace portbench::kernels
