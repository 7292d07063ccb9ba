#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "portbench/portable/backend/serial/serial.hpp"
#include "portbench/portable/detail/overlap.hpp"

namespace portbench {

/// The memory of `Deferred`. It is the host's, but the library treats it as a GPU's. Freeing a
/// block runs all work that is still waiting.
struct DeferredSpace {
  static constexpr bool host_accessible = false;
  static constexpr bool device_accessible = false;
  static constexpr bool is_simulated = true;

  static void* allocate(std::size_t bytes, Contents contents);
  static void deallocate(void* data, std::size_t bytes) noexcept;
};

/// A back end for tests. Like a GPU's stream it queues its work, but it runs none until something
/// waits for that queue. So a program that lacks a fence gets stale values every time, on any
/// machine. It runs on the calling thread, has no pool, and serves one thread at a time.
class Deferred {
 public:
  using memory_space = DeferredSpace;
  using staging_space = HostSpace;

  template <class Space>
  static constexpr bool can_access = std::is_same_v<Space, DeferredSpace>;

  class Timer : HostBackend::Timer {
   public:
    explicit Timer(const Deferred& exec);
    void start();
    double elapsed_seconds() const;

   private:
    std::function<void()> fence_;
  };

  /// Opens a new queue, which its copies share.
  Deferred();

  static std::string_view name() { return "deferred"; }
  static int concurrency() { return 1; }
  void activate() const {}

  /// Runs this queue's work. Passes on the first exception that any of it has thrown.
  void fence() const;
  void wait_for_others() const;
  bool is_alone() const;

  /// As on a GPU, a copy from or to the host's memory waits.
  void copy_bytes(void* to, const void* from, std::size_t bytes) const;
  void receive(void* to, std::size_t bytes, detail::FunctionRef<void(void*)> start) const;
  Recording record(std::function<void()> work) const { return Recording(std::move(work)); }

  void defer(std::function<void(const Serial&)> work) const;

  struct Queue;

 private:
  std::shared_ptr<Queue> queue_;
};

namespace detail {

void copy_region(const Deferred& exec, const Region& to, const Region& from);
void fill_region(const Deferred& exec, const Region& to, const void* value);

}  // namespace detail
}  // namespace portbench
