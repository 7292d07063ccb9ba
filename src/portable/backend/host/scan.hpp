#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "portbench/portable/backend/host/host.hpp"
#include "portbench/portable/detail/scan_job.hpp"

namespace portbench::detail {

/// Only one join of each group waits for the group before it, so the loop is not bound by the
/// latency of an addition.
inline constexpr int scan_group = 4;

/// Gives `before` joined with all elements of the share. With `Writes` it also stores the prefixes.
template <bool Writes, class T, class R>
T scan_share(const ScanJob<T> job, Share share, T before, const R& reducer) {
  const auto scan_some = [&]<int Count>(Index first) {
    std::array<T, Count> own;
    for (int k = 0; k < Count; ++k) {
      const T value = job.input[(first + k) * job.input_stride];
      own[k] = k == 0 ? value : reducer.join(own[k - 1], value);
    }
    T last = before;
    for (int k = 0; k < Count; ++k) {
      const T next = reducer.join(before, own[k]);
      if constexpr (Writes)
        job.output[(first + k) * job.output_stride] = job.is_inclusive ? next : last;
      last = next;
    }
    before = last;
  };
  Index i = share.begin;
  for (; i + scan_group <= share.end; i += scan_group) scan_some.template operator()<scan_group>(i);
  for (; i < share.end; ++i) scan_some.template operator()<1>(i);
  return before;
}

/// The threads go through the array in rounds. Each first totals its part of a round, and then
/// scans that part while its own cache still holds it.
template <class T, class R>
void scan(const HostBackend& exec, const ScanJob<T>& job, const R& reducer) {
  constexpr Index part = (Index{256} << 10U) / sizeof(T);
  const int threads = exec.concurrency();
  T before = reducer.identity();
  if (threads == 1 || job.count < part / 4)
    return void(scan_share<true>(job, {0, job.count}, before, reducer));

  const auto totals = std::make_unique<T[]>(threads);
  const Index round = part * threads;
  const auto share_in = [&](Index first, int thread) -> Share {
    if (first < 0 || first >= job.count) return {0, 0};
    const Share share = share_of(std::min(round, job.count - first), thread, threads);
    return {first + share.begin, first + share.end};
  };
  for (Index first = -round; first < job.count; first += round) {
    exec.on_each_thread([&](int thread) {
      if (first >= 0) scan_share<true>(job, share_in(first, thread), totals[thread], reducer);
      totals[thread] =
          scan_share<false>(job, share_in(first + round, thread), reducer.identity(), reducer);
    });
    for (int thread = 0; thread < threads; ++thread)
      before = reducer.join(before, std::exchange(totals[thread], before));
  }
}

}  // namespace portbench::detail
