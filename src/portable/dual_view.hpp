#pragma once

#include <memory>
#include <string>
#include <utility>

#include "portbench/portable/backend/backend.hpp"
#include "portbench/portable/detail/changes.hpp"
#include "portbench/portable/subview.hpp"

namespace portbench {
namespace detail {

template <class T, class Exec>
struct DualState {
  Exec exec;
  T* host;  ///< the start of the whole array, which every subview keeps alive
  T* device;
  Changes changes;
  std::size_t bytes_moved = 0;
};

}  // namespace detail

/// One array with a buffer on the host and one on the device. It knows which is the newer, and
/// copies only what has changed. Copies and subviews share the buffers and that knowledge.
template <class T, Backend Exec, int Rank = dynamic_rank>
class DualView {
 public:
  using HostView = View<T, Rank, HostSpace>;
  using DeviceView = View<T, Rank, typename Exec::memory_space>;

  /// Allocates both buffers, filled with zeros.
  DualView(const Exec& exec, const std::string& label, const Shape<>& shape,
           Buffers buffers = Buffers::shared_if_possible)
      : host_(label, shape),
        device_(device_side(exec, host_, buffers)),
        state_(std::make_shared<State>(State{exec, host_.data(), device_.data()})) {}

  // These first copy any changes from the other side. `write_host` and `write_device` then mark
  // this view's elements as changed.
  View<const T, Rank, HostSpace> read_host() const {
    sync_host();
    return host_;
  }
  View<const T, Rank, typename Exec::memory_space> read_device() const {
    sync_device();
    return device_;
  }
  HostView write_host() const {
    sync_host();
    mark_host_changed();
    return host_;
  }
  DeviceView write_device() const {
    sync_device();
    mark_device_changed();
    return device_;
  }

  // These neither sync nor mark, and throw if the other side has newer data.
  const HostView& host() const {
    require_fresh(host_is_stale());
    return host_;
  }
  const DeviceView& device() const {
    require_fresh(device_is_stale());
    return device_;
  }

  // These throw if the other side has changes that were not synced.
  void mark_host_changed() const { mark(detail::Side::host); }
  void mark_device_changed() const { mark(detail::Side::device); }

  bool host_is_stale() const { return state_->changes.on(detail::Side::device); }
  bool device_is_stale() const { return state_->changes.on(detail::Side::host); }

  // A sync copies all changes of the whole array, whichever subview made them, and waits for the
  // copy.
  void sync_host() const {
    if (host_is_stale()) transfer(state_->host, state_->device);
  }
  void sync_device() const {
    if (device_is_stale()) transfer(state_->device, state_->host);
  }

  /// The bytes that all syncs of this array have copied so far.
  std::size_t bytes_moved() const { return state_->bytes_moved; }

  template <Slice... Slices>
  friend auto subview(const DualView& whole, Slices... slices) {
    return whole.slice(slices...);
  }

 private:
  template <class, Backend, int>
  friend class DualView;

  using State = detail::DualState<T, Exec>;

  DualView(HostView host, DeviceView device, std::shared_ptr<State> state)
      : host_(std::move(host)), device_(std::move(device)), state_(std::move(state)) {}

  template <Slice... Slices>
  auto slice(Slices... slices) const {
    auto part = subview(host_, slices...);
    return DualView<T, Exec, decltype(part)::static_rank>(part, subview(device_, slices...),
                                                          state_);
  }

  static DeviceView device_side(const Exec& exec, const HostView& host, Buffers buffers) {
    if constexpr (std::is_same_v<HostView, DeviceView>) {
      if (buffers != Buffers::separate) return host;
    }
    exec.activate();
    return {host.label(), host.shape()};
  }

  static void require_fresh(bool stale) {
    if (stale) detail::native::fail("the other side of this dual view is newer: sync first");
  }

  void mark(detail::Side side) const {
    const Index first = host_.data() - state_->host;
    state_->changes.add(side, {first, first + host_.span()});
  }

  void transfer(T* to, const T* from) const {
    const auto [begin, end] = state_->changes.range();
    const std::size_t bytes = to == from ? 0 : (end - begin) * sizeof(T);
    detail::wait_for_others(state_->exec);
    state_->exec.copy_bytes(to + begin, from + begin, bytes);
    state_->exec.fence();
    state_->bytes_moved += bytes;
    state_->changes.clear();
  }

  HostView host_;
  DeviceView device_;
  std::shared_ptr<State> state_;
};

}  // namespace portbench
