#pragma once

#include <limits>
#include <vector>

#include "portbench/kernels/baselines/peer_cases.hpp"
#include "portbench/kernels/form/kernel.hpp"
#include "portbench/kernels/vector/contents.hpp"
#include "portbench/portable/vector.hpp"

namespace portbench::kernels {

/// Plants a wrong answer in a finished container.
template <class Container>
void spoil_container(Container& container, bench::Fault::Kind fault) {
  using Kind = bench::Fault::Kind;
  using T = Container::value_type;
  if (container.empty() || fault == Kind::overrun) return container.push_back(1);
  if (fault == Kind::tail) return container.pop_back();
  T& victim = container[container.size() / 2];
  const T slightly_off = victim + (victim + 2) * 32 * std::numeric_limits<T>::epsilon();
  victim = fault == Kind::nan ? std::numeric_limits<T>::quiet_NaN() : slightly_off;
}

inline bench::Metrics metrics_of(const VectorStatistics& before, const VectorStatistics& after) {
  return {{"reallocations", after.reallocations - before.reallocations},
          {"bytes_moved", after.bytes_to_device + after.bytes_to_host - before.bytes_to_device -
                              before.bytes_to_host},
          {"peak_capacity", after.peak_capacity}};
}

/// A workload on our vector or on `std::vector`. Ours always has two buffers, so that its contents
/// can be checked on both sides on any back end.
template <class Exec, class T>
class VectorWorkload : public bench::Workload {
 public:
  VectorWorkload(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
      : target_(target), wanted_(wanted), count_(wanted.elements()), key_(mix(seed + 1)) {
    const Pattern hashes = Pattern::input(element_type(wanted.type), key_);
    for (Index i = 0; i < table_size; ++i) table_[i] = static_cast<T>(hashes(i));
  }

  void reset() override {
    ours_ = fresh();
    ours_.push_back(-1);
    standard_ = {-1};
    if (peer_) peer_->renew(0, 2);
  }

  bench::Outcome check(const std::string& impl, const bench::Run& run) override {
    reset();
    if (const bench::Run first = prelude(impl)) first();
    before_ = ours_.statistics();
    checking_ = true;
    run();
    checking_ = false;
    metrics_ = metrics_of(before_, ours_.statistics());
    bench::Outcome outcome = verify(impl != "tuned");
    outcome.require(verify_more(impl));
    return outcome;
  }

  bench::Run spoil(const bench::Run& run, bench::Fault::Kind fault) override {
    return [this, run, fault] {
      run();
      spoil_container(ours_, fault);
      spoil_container(standard_, fault);
    };
  }

  bench::Metrics metrics(const std::string& impl) override {
    return impl == "tuned" ? metrics_ : bench::Metrics{};
  }

 protected:
  using Ours = Vector<T, Exec>;

  /// What the container should hold after one run, made with `std::vector`.
  virtual std::vector<T> expected() const = 0;
  virtual bench::Outcome verify_more(const std::string& /*impl*/) const { return {}; }

  /// In the checked run, what the peer's vector then holds takes the place of the standard one.
  bench::Run on_peer(const std::function<void(PeerVector&)>& use) {
    peer_ = open_peer_vector(target_, wanted_);
    return [this, use] {
      use(*peer_);
      const T* const data = checking_ ? static_cast<const T*>(peer_->host_data()) : nullptr;
      if (checking_) standard_.assign(data, data + peer_->size());
    };
  }

  Ours fresh() const { return Ours(target_.exec(), Buffers::separate); }
  const std::string& param(const std::string& name) const { return wanted_.params.at(name); }

  /// Cheap enough not to hide what a push costs.
  T value(Index i) const {
    const auto turn = static_cast<std::uint64_t>(i) / table_size;
    return table_[static_cast<std::uint64_t>(i) % table_size] +
           static_cast<T>(static_cast<Index>(turn));
  }

  std::vector<T> first_values(Index count) const {
    std::vector<T> values(count);
    for (Index i = 0; i < count; ++i) values[i] = value(i);
    return values;
  }

  template <class Elements>
  Stored on_host(const Elements& elements) const {
    return {target_.host_side(false), element_type(wanted_.type), elements.data(),
            static_cast<Index>(elements.size())};
  }

  TargetOn<Exec>& target_;
  bench::Case wanted_;
  Index count_;
  std::uint64_t key_;
  Ours ours_ = fresh();
  std::vector<T> standard_;
  VectorStatistics before_;  ///< a run that makes a new vector clears it
  bench::Metrics metrics_;
  std::unique_ptr<PeerVector> peer_;
  bool checking_ = false;

 private:
  static constexpr Index table_size = 1024;

  bench::Outcome verify(bool standard) const {
    const std::vector<T> right = expected();
    if (standard) return compare_contents("the vector", on_host(standard_), on_host(right));
    bench::Outcome outcome = compare_contents("the vector", on_host(ours_), on_host(right));
    const auto device = ours_.read_device();
    outcome.require(compare_contents(
        "the device's copy", {target_, element_type(wanted_.type), device.data(), device.size()},
        on_host(right)));
    return outcome;
  }

  std::array<T, table_size> table_{};
};

}  // namespace portbench::kernels
