#pragma once

#include "portbench/kernels/vector/vector_workload.hpp"

namespace portbench::kernels {

/// Gives `std::vector` the memory that our vector has, which asks for huge pages.
template <class T>
struct HugePageAllocator {
  using value_type = T;

  T* allocate(std::size_t count) const {
    return static_cast<T*>(HostSpace::allocate(count * sizeof(T), Contents::uninitialised));
  }
  void deallocate(T* data, std::size_t count) const {
    HostSpace::deallocate(data, count * sizeof(T));
  }
  bool operator==(const HugePageAllocator&) const = default;
};

/// v = {};  for (i) v.push_back(value(i));   on the host, freeing the last run's vector first.
struct PushBack {
  static constexpr bool integers = false;

  static bench::KernelSpec spec() {
    bench::KernelSpec spec = vector_spec("push_back", "appending one element at a time", 5, 2);
    spec.auto_elements = Index{1} << 24U;
    spec.params = {
        {"reserve", "reserve the whole size first", {"no"}, {"no", "yes"}},
        {"growth", "our growth factor; std keeps its own", {"2"}, {"1", "1.25", "1.5", "2", "4"}}};
    spec.impls.push_back({"std_huge", {}, bench::ImplRole::baseline});
    mark_host_only(spec);
    return spec;
  }

  template <class Exec, class T>
  class On final : public VectorWorkload<Exec, T> {
   public:
    using VectorWorkload<Exec, T>::VectorWorkload;

    bench::Run bind(const std::string& impl) override {
      if (impl == "std") return [this] { fill(this->standard_, std::vector<T>()); };
      if (impl == "std_huge") {
        return [this] {
          fill(huge_, decltype(huge_)());
          if (this->checking_) this->standard_.assign(huge_.begin(), huge_.end());
        };
      }
      const double factor = std::stod(this->param("growth"));
      if (impl == peer_impl) {
        return this->on_peer([this, factor, values = expected()](PeerVector& vector) {
          vector.renew(reserve_ ? this->count_ : 0, factor);
          vector.push_each(values.data(), this->count_);
        });
      }
      return [this, factor] {
        auto vector = this->fresh();
        vector.set_growth_factor(factor);
        this->before_ = {};
        fill(this->ours_, std::move(vector));
      };
    }

   private:
    template <class Container>
    __attribute__((noinline)) void fill(Container& result, Container empty) const {
      result = std::move(empty);
      const Index count = this->count_;
      if (reserve_) result.reserve(count);
      for (Index i = 0; i < count; ++i) result.push_back(this->value(i));
    }

    std::vector<T> expected() const override { return this->first_values(this->count_); }

    std::vector<T, HugePageAllocator<T>> huge_;
    bool reserve_ = this->param("reserve") == "yes";
  };
};

}  // namespace portbench::kernels
