#pragma once

#include "portbench/kernels/vector/vector_workload.hpp"

namespace portbench::kernels {

/// for (q < 4096) found[q] = lower_bound(v, query(q));   on the host. Each run asks new queries, so
/// that it does not find their paths in the cache or the branch predictor.
struct Search {
  static constexpr bool integers = false;
  static constexpr Index queries = 4096;

  static bench::KernelSpec spec() {
    bench::KernelSpec spec = vector_spec("search", "binary searches of sorted elements", 3, 1);
    spec.auto_elements = Index{1} << 20U;
    adjust_traffic(spec,
                   [](bench::Traffic& traffic, const bench::Case&) { traffic.items = queries; });
    mark_host_only(spec);
    return spec;
  }

  template <class Exec, class T>
  class On final : public VectorWorkload<Exec, T> {
   public:
    using VectorWorkload<Exec, T>::VectorWorkload;

    void reset() override {
      this->standard_ = expected();
      this->ours_ = this->fresh();
      this->ours_.insert(this->ours_.cend(), this->standard_.begin(), this->standard_.end());
      found_.assign(queries, -1);
      asked_ = 0;
      if (this->peer_) load(*this->peer_);
    }

    bench::Run bind(const std::string& impl) override {
      if (impl == "std")
        return [this] {
          ask([&v = this->standard_](T x) {
            return std::lower_bound(v.begin(), v.end(), x) - v.begin();
          });
        };
      if (impl == peer_impl) {
        const bench::Run run = this->on_peer([this](const PeerVector& vector) {
          ask([](T x) { return x; });
          vector.find_each(found_);
        });
        load(*this->peer_);
        return run;
      }
      return [this] { ask([&v = this->ours_](T x) { return v.lower_bound(x); }); };
    }

    bench::Run spoil(const bench::Run& run, bench::Fault::Kind fault) override {
      return [this, run, fault] {
        run();
        spoil_container(found_, fault);
      };
    }

   private:
    /// Whole numbers from before the first element to past the last; the elements are the even
    /// ones.
    T query(Index number) const {
      const auto drawn = static_cast<__uint128_t>(mix(this->key_ + number)) *
                         static_cast<std::uint64_t>(2 * this->count_ + 2);
      return static_cast<T>(static_cast<Index>(drawn >> 64U) - 1);
    }

    void load(PeerVector& vector) const {
      vector.renew(this->count_, 2);
      vector.push_each(expected().data(), this->count_);
    }

    template <class Find>
    void ask(const Find& find) {
      for (Index q = 0; q < queries; ++q) found_[q] = static_cast<double>(find(query(asked_ + q)));
      asked_ += queries;
    }

    std::vector<T> expected() const override {
      std::vector<T> sorted(this->count_);
      for (Index i = 0; i < this->count_; ++i) sorted[i] = static_cast<T>(2 * i);
      return sorted;
    }

    bench::Outcome verify_more(const std::string& /*impl*/) const override {
      std::vector<double> right(queries);
      for (Index q = 0; q < queries; ++q) {
        const auto less = [x = query(q)](T element) { return element < x; };
        right[q] = static_cast<double>(std::ranges::partition_point(this->standard_, less) -
                                       this->standard_.begin());
      }
      Target& host = this->target_.host_side(false);
      return compare_contents("the positions found",
                              {host, ElementType::f64, found_.data(), std::ssize(found_)},
                              {host, ElementType::f64, right.data(), queries});
    }

    std::vector<double> found_;
    Index asked_ = 0;
  };
};

}  // namespace portbench::kernels
