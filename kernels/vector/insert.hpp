#pragma once

#include "portbench/kernels/vector/vector_workload.hpp"

namespace portbench::kernels {

/// v = {};  while (v.size() < n) v.insert(position, ...);   on the host. The time is quadratic.
struct Insert {
  static constexpr bool integers = false;
  static constexpr Index run_length = 8;

  static bench::KernelSpec spec() {
    bench::KernelSpec spec = vector_spec("insert", "growing a vector by insertions", 6, 2);
    spec.auto_elements = Index{1} << 14U;
    spec.params = {{"where", "the position", {"random"}, {"front", "middle", "back", "random"}},
                   {"what",
                    "one element, 8 copies of one, or a range of 8",
                    {"one"},
                    {"one", "copies", "range"}}};
    mark_host_only(spec);
    return spec;
  }

  template <class Exec, class T>
  class On final : public VectorWorkload<Exec, T> {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : VectorWorkload<Exec, T>(target, wanted, seed) {
      const std::string& where = this->param("where");
      for (Index size = 0; size < this->count_; size += step_) {
        const auto drawn = static_cast<Index>((mix(this->key_ + size) >> 8U) % (size + 1));
        positions_.push_back(where == "front"    ? 0
                             : where == "middle" ? size / 2
                             : where == "back"   ? size
                                                 : drawn);
      }
    }

    bench::Run bind(const std::string& impl) override {
      if (impl == "std") return [this] { grow(this->standard_ = std::vector<T>()); };
      if (impl == peer_impl) {
        return this->on_peer([this](PeerVector& vector) {
          vector.renew(0, 2);
          vector.insert_each(positions_, values_.data(), this->count_, step_, copies_);
        });
      }
      return [this] {
        this->before_ = {};
        grow(this->ours_ = this->fresh());
      };
    }

   private:
    template <class Container>
    __attribute__((noinline)) void grow(Container& vector) const {
      Index size = 0;
      for (const Index position : positions_) {
        const Index count = std::min(step_, this->count_ - size);
        const T* const from = &values_[size];
        if (step_ == 1) {
          vector.insert(vector.cbegin() + position, *from);
        } else if (copies_) {
          vector.insert(vector.cbegin() + position, count, *from);
        } else {
          vector.insert(vector.cbegin() + position, from, from + count);
        }
        size += count;
      }
    }

    std::vector<T> expected() const override {
      std::vector<T> vector;
      grow(vector);
      return vector;
    }

    Index step_ = this->param("what") == "one" ? 1 : run_length;
    bool copies_ = this->param("what") == "copies";
    std::vector<T> values_ = this->first_values(this->count_);
    std::vector<Index> positions_;
  };
};

}  // namespace portbench::kernels
