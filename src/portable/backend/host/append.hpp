#pragma once

#include <algorithm>
#include <cstring>

#include "portbench/portable/appender.hpp"
#include "portbench/portable/backend/host/host.hpp"

namespace portbench::detail {

/// Each thread packs a few pages' worth without branching, then takes their places with one atomic.
template <class T, class Keep>
void append_if(const HostBackend& exec, const Appender<T>& appender, const T* source, Index count,
               Index stride, const Keep& keep) {
  exec.on_each_thread([=, &exec](int thread) {
    constexpr Index batch = std::max<Index>(16384 / sizeof(T), 1);
    alignas(T) std::byte packed[batch * sizeof(T)];
    const Share share = share_of(count, thread, exec.concurrency());
    for (Index first = share.begin; first < share.end; first += batch) {
      Index kept = 0;
      for (Index i = first, end = std::min(share.end, first + batch); i < end; ++i) {
        const T value = source[i * stride];
        std::memcpy(packed + kept * sizeof(T), &value, sizeof(T));
        kept += keep(value) ? 1 : 0;
      }
      const Index position = native::atomic_add(appender.size, kept);
      const Index fitting = std::min(kept, appender.room - position);
      if (fitting > 0) std::memcpy(appender.data + position, packed, fitting * sizeof(T));
    }
  });
}

}  // namespace portbench::detail
