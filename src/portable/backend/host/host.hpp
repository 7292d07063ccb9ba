#pragma once

#include <chrono>
#include <cstring>
#include <string_view>

#include "portbench/portable/backend/host/memory.hpp"
#include "portbench/portable/config.hpp"
#include "portbench/portable/detail/function_ref.hpp"
#include "portbench/portable/recording.hpp"

namespace portbench {

/// What the CPU back ends share. They differ only in how they start their threads, so each loop is
/// compiled once for all of them.
class HostBackend {
 public:
  using memory_space = HostSpace;
  using staging_space = HostSpace;
  using ThreadTask = detail::FunctionRef<void(int thread)>;

  template <class Space>
  static constexpr bool can_access = Space::host_accessible;

  class Timer {
   public:
    explicit Timer(const HostBackend& /*exec*/) {}
    void start() { start_ = Clock::now(); }
    double elapsed_seconds() const {
      return std::chrono::duration<double>(Clock::now() - start_).count();
    }

   private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_;
  };

  std::string_view name() const { return name_; }
  int concurrency() const { return threads_; }

  /// There is no current device to choose.
  void activate() const {}

  /// Loops on the CPU return when they are done.
  void fence() const {}

  void copy_bytes(void* to, const void* from, std::size_t bytes) const {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }

  /// `count` rows of `row_bytes` each, whose starts are a pitch apart.
  void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                 std::size_t row_bytes, std::size_t count) const {
    for (std::size_t row = 0; row < count; ++row) {
      copy_bytes(static_cast<char*>(to) + row * to_pitch,
                 static_cast<const char*>(from) + row * from_pitch, row_bytes);
    }
  }

  void receive(void* to, std::size_t /*bytes*/, detail::FunctionRef<void(void*)> start) const {
    start(to);
  }

  /// Keeps `work` without running it. A replay is a plain call.
  Recording record(std::function<void()> work) const { return Recording(std::move(work)); }

  /// Runs `task(0)` to `task(concurrency() - 1)`, and rethrows what one of them throws.
  void on_each_thread(ThreadTask task) const { launch_(threads_, task); }

 protected:
  using Launch = void (*)(int threads, ThreadTask task);

  HostBackend(std::string_view name, int threads, Launch launch)
      : name_(name), threads_(threads), launch_(launch) {}

 private:
  std::string_view name_;
  int threads_;
  Launch launch_;
};

namespace detail {

struct Share {
  Index begin;
  Index end;
};

/// One thread's part of [0, count). All loops split alike, so threads return to the pages they
/// touched first. Long loops split at whole cache lines of any element type.
Share share_of(Index count, int thread, int threads);

}  // namespace detail
}  // namespace portbench
