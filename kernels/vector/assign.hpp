#pragma once

#include "portbench/kernels/vector/vector_workload.hpp"

namespace portbench::kernels {

/// v.assign(n, value);   within the capacity, on whichever side is the newer.
struct Assign {
  static constexpr bool integers = false;

  static bench::KernelSpec spec() {
    bench::KernelSpec spec = vector_spec("assign", "n copies of a value, on the newer side", 3, 1);
    spec.auto_elements = Index{1} << 25U;
    spec.params = {
        {"side", "the side that is newer; std has only the host", {"device"}, {"device", "host"}}};
    adjust_traffic(spec, [](bench::Traffic& traffic, const bench::Case& wanted) {
      traffic.bytes = wanted.elements() * bench::element_bytes(wanted.type);
      traffic.host_only = wanted.impl == "std" || wanted.params.at("side") == "host";
    });
    return spec;
  }

  template <class Exec, class T>
  class On final : public VectorWorkload<Exec, T> {
   public:
    using VectorWorkload<Exec, T>::VectorWorkload;

    void reset() override {
      VectorWorkload<Exec, T>::reset();
      this->ours_.reserve(this->count_);
      if (this->param("side") == "device") this->ours_.write_device();
    }

    bench::Run bind(const std::string& impl) override {
      if (impl == "std") return [this] { this->standard_.assign(this->count_, this->value(0)); };
      if (impl == peer_impl) {
        return this->on_peer(
            [this, on_device = this->param("side") == "device"](PeerVector& vector) {
              vector.assign(this->count_, this->value(0), on_device);
            });
      }
      return [this] { this->ours_.assign(this->count_, this->value(0)); };
    }

   private:
    std::vector<T> expected() const override {
      return std::vector<T>(this->count_, this->value(0));
    }
  };
};

}  // namespace portbench::kernels
