#include <Kokkos_DualView.hpp>

#include "portbench/kernels/kokkos/spaces.hpp"

// Kokkos 4.3 deprecated its vector, and a build may leave it out.
#if __has_include(<Kokkos_Vector.hpp>) && (KOKKOS_VERSION < 40300 || defined(KOKKOS_ENABLE_DEPRECATED_CODE_4))
#include <Kokkos_Vector.hpp>
#define PORTBENCH_KOKKOS_VECTOR
#endif

namespace portbench::kernels::kokkos {
namespace {

#ifdef PORTBENCH_KOKKOS_VECTOR
template <class T, class Space>
class Vector final : public PeerVector {
 public:
  void renew(Index capacity, double growth_factor) override {
    vector_ = {};
    vector_.set_overallocation(0);  // which would also enlarge what is reserved
    if (capacity > 0) vector_.reserve(capacity);
    vector_.set_overallocation(static_cast<float>(growth_factor - 1));
  }

  void push_each(const void* values, Index count) override {
    for (Index i = 0; i < count; ++i) vector_.push_back(static_cast<const T*>(values)[i]);
  }

  void insert_each(const std::vector<Index>& positions, const void* values, Index count, Index step,
                   bool copies) override {
    const T* from = static_cast<const T*>(values);
    for (const Index position : positions) {
      const Index added = std::min(step, count - size());
      if (step == 1) {
        vector_.insert(vector_.begin() + position, *from);
      } else if (copies) {
        vector_.insert(vector_.begin() + position, added, *from);
      } else {
        vector_.insert(vector_.begin() + position, from, from + added);
      }
      from += added;
    }
  }

  void assign(Index count, double value, bool on_device) override {
    if (on_device && !vector_.need_sync_host()) {
      vector_.sync_device();
      vector_.on_device();
    }
    vector_.assign(count, static_cast<T>(value));
  }

  void find_each(std::vector<double>& queries) const override {
    for (double& query : queries)
      query = static_cast<double>(vector_.lower_bound(0, vector_.size(), static_cast<T>(query)));
  }

  const void* host_data() override {
    vector_.sync_host();
    return vector_.data();
  }

  Index size() const override { return static_cast<Index>(vector_.size()); }

 private:
  Kokkos::vector<T, Space> vector_;
};
#endif

template <class T, class Space>
class DualView final : public PeerDualView {
 public:
  explicit DualView(Index count) : view_("dual view", count) {}

  void* data(bool on_device) override {
    return on_device ? view_.view_device().data() : view_.view_host().data();
  }
  void mark_changed(bool on_device) override {
    on_device ? view_.modify_device() : view_.modify_host();
  }
  void sync(bool to_device) override { to_device ? view_.sync_device() : view_.sync_host(); }

 private:
  Kokkos::DualView<T*, Space> view_;
};

}  // namespace

#ifdef PORTBENCH_KOKKOS_VECTOR
bool has_vector() { return true; }

std::unique_ptr<PeerVector> open_vector(const PeerSite& site, const std::string& type) {
  return with_space_and_type(
      site, type, [](const auto& space, auto value) -> std::unique_ptr<PeerVector> {
        return std::make_unique<Vector<decltype(value), std::decay_t<decltype(space)>>>();
      });
}
#else
bool has_vector() { return false; }

std::unique_ptr<PeerVector> open_vector(const PeerSite& /*site*/, const std::string& /*type*/) {
  throw std::runtime_error("this Kokkos has no vector");
}
#endif

std::unique_ptr<PeerDualView> open_dual_view(const PeerSite& site, const std::string& type,
                                             Index count) {
  return with_space_and_type(
      site, type, [count](const auto& space, auto value) -> std::unique_ptr<PeerDualView> {
        return std::make_unique<DualView<decltype(value), std::decay_t<decltype(space)>>>(count);
      });
}

}  // namespace portbench::kernels::kokkos
