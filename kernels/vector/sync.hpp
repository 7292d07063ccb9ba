#pragma once

#include "portbench/kernels/vector/vector_workload.hpp"

namespace portbench::kernels {

/// One sync, after `changed` percent were appended to n elements within the capacity. For the way
/// back, the device has written as many at the end. Only the sync is timed.
struct Sync {
  static constexpr bool integers = false;

  static Index changed_elements(const bench::Case& wanted) {
    const Index percent = std::stoll(wanted.params.at("changed"));
    return wanted.elements() / 100 * percent + (wanted.elements() % 100 * percent + 99) / 100;
  }

  static bench::KernelSpec spec() {
    bench::KernelSpec spec = vector_spec("sync", "moving what has changed to the other side", 6, 2);
    spec.impls = {{"tuned"}};
    spec.auto_elements = Index{1} << 24U;
    spec.params = {
        {"direction", "which way the data go", {"to_device"}, {"to_device", "to_host"}},
        {"changed", "percent of the size; 100 is a full transfer", {"1"}, {"1", "37", "100"}, 100}};
    adjust_traffic(spec, [](bench::Traffic& traffic, const bench::Case& wanted) {
      traffic.items = changed_elements(wanted);
      traffic.bytes = traffic.items * bench::element_bytes(wanted.type);
      traffic.touched_bytes = 2 * traffic.bytes;
      traffic.crosses_bus = true;
    });
    return spec;
  }

  template <class Exec, class T>
  class On final : public VectorWorkload<Exec, T> {
   public:
    using VectorWorkload<Exec, T>::VectorWorkload;

    /// Both sides agree, on a wrong tail.
    void reset() override {
      auto& vector = this->ours_ = this->fresh();
      vector.reserve(std::ssize(values_));
      vector.insert(vector.cend(), tail() - this->count_, tail());
      vector.resize(std::ssize(values_), -1);
      vector.sync_device();
    }

    bench::Run prelude(const std::string& impl) override {
      if (impl == peer_impl) return [this] { change_peer(); };
      return [this] {
        auto& vector = this->ours_;
        if (to_host_) {
          const auto changed = vector.write_device({this->count_, vector.size()});
          this->target_.exec().copy_bytes(changed.data(), tail(), changed_ * sizeof(T));
          this->target_.exec().fence();
        } else {
          vector.resize(this->count_);
          vector.insert(vector.cend(), tail(), tail() + changed_);
        }
      };
    }

    bench::Run bind(const std::string& impl) override {
      if (impl == peer_impl) return bind_peer();
      return [this] { to_host_ ? this->ours_.sync_host() : this->ours_.sync_device(); };
    }

   private:
    const T* tail() const { return values_.data() + this->count_; }
    bench::Run bind_peer() {
      dual_ = open_peer_dual_view(this->target_, this->wanted_, std::ssize(values_));
      this->target_.write(static_cast<std::byte*>(dual_->data(to_host_)), values_.data(),
                          values_.size() * sizeof(T));
      return [this] {
        dual_->sync(!to_host_);
        if (!this->checking_) return;
        this->standard_.resize(values_.size());
        this->target_.exec().copy_bytes(this->standard_.data(), dual_->data(!to_host_),
                                        values_.size() * sizeof(T));
        this->target_.exec().fence();
      };
    }

    /// It keeps no range of changes, so one side is just marked, and the other's end made wrong.
    void change_peer() {
      const T wrong = -1;
      T* const end = static_cast<T*>(dual_->data(!to_host_)) + values_.size();
      if (!values_.empty())
        this->target_.write(reinterpret_cast<std::byte*>(end - 1), &wrong, sizeof(T));
      dual_->mark_changed(to_host_);
    }

    std::vector<T> expected() const override { return values_; }

    /// Reading the contents would sync them anyway, so the bytes tell whether the run did.
    bench::Outcome verify_more(const std::string& impl) const override {
      if (impl == peer_impl) return {};
      const auto right = static_cast<double>(changed_ * sizeof(T));
      const double moved = this->metrics_.at("bytes_moved");
      if (moved == right) return {};
      return {.mismatch = {{"the count of bytes moved", std::nullopt, right, moved}}};
    }

    std::unique_ptr<PeerDualView> dual_;
    bool to_host_ = this->param("direction") == "to_host";
    Index changed_ = changed_elements(this->wanted_);
    std::vector<T> values_ = this->first_values(this->count_ + changed_);
  };
};

}  // namespace portbench::kernels
