#include "portbench/portable/backend/deferred/deferred.hpp"

#include <algorithm>
#include <deque>
#include <exception>
#include <map>
#include <utility>
#include <vector>

#include "portbench/portable/backend/host/copy.hpp"

namespace portbench {

struct Deferred::Queue {
  std::deque<std::function<void(const Serial&)>> waiting;
  std::exception_ptr failure;
  bool is_running = false;

  Queue() = default;
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  /// Nothing can find this queue any more, so the views that its work holds must outlast all of it.
  ~Queue() {
    const auto held = waiting;
    run();
  }

  /// Work may free memory, which comes back here. The rest must not overtake it then.
  void run() noexcept {
    while (!waiting.empty() && !is_running) {
      const auto work = std::move(waiting.front());
      waiting.pop_front();
      is_running = true;
      try {
        work(Serial());
      } catch (...) {
        if (!failure) failure = std::current_exception();
      }
      is_running = false;
    }
  }
};

namespace {

struct Simulation {
  std::vector<std::weak_ptr<Deferred::Queue>> queues;
  std::map<const std::byte*, std::size_t> blocks;

  /// It is never destroyed, since views may outlive it.
  static Simulation& get() {
    static auto& instance = *new Simulation;
    return instance;
  }

  void run_all_but(const Deferred::Queue* spared) {
    // NOLINTNEXTLINE(modernize-loop-convert): the list may grow
    for (std::size_t k = 0; k < queues.size(); ++k) {
      if (const auto queue = queues[k].lock(); queue && queue.get() != spared) queue->run();
    }
  }

  bool holds(const void* address) const {
    const auto* const byte = static_cast<const std::byte*>(address);
    const auto next = blocks.upper_bound(byte);
    if (next == blocks.begin()) return false;
    const auto& [start, bytes] = *std::prev(next);
    return std::less()(byte, start + bytes);
  }
};

}  // namespace

void* DeferredSpace::allocate(std::size_t bytes, Contents contents) {
  void* const data = HostSpace::allocate(bytes, contents);
  if (data != nullptr) Simulation::get().blocks[static_cast<std::byte*>(data)] = bytes;
  return data;
}

void DeferredSpace::deallocate(void* data, std::size_t bytes) noexcept {
  if (data == nullptr) return;
  Simulation::get().run_all_but(nullptr);
  Simulation::get().blocks.erase(static_cast<std::byte*>(data));
  HostSpace::deallocate(data, bytes);
}

// A new stream of a GPU also starts after the work that the others have.
Deferred::Deferred() : queue_(std::make_shared<Queue>()) {
  wait_for_others();
  std::erase_if(Simulation::get().queues, [](const auto& queue) { return queue.expired(); });
  Simulation::get().queues.push_back(queue_);
}

void Deferred::fence() const {
  queue_->run();
  if (queue_->failure) std::rethrow_exception(std::exchange(queue_->failure, nullptr));
}

void Deferred::wait_for_others() const { Simulation::get().run_all_but(queue_.get()); }

bool Deferred::is_alone() const {
  return std::ranges::all_of(Simulation::get().queues, [this](const auto& queue) {
    return queue.expired() || queue.lock() == queue_;
  });
}

void Deferred::copy_bytes(void* to, const void* from, std::size_t bytes) const {
  if (bytes == 0) return;
  defer([=](const Serial& serial) { serial.copy_bytes(to, from, bytes); });
  if (!Simulation::get().holds(to) || !Simulation::get().holds(from)) fence();
}

void Deferred::receive(void* to, std::size_t /*bytes*/,
                       detail::FunctionRef<void(void*)> start) const {
  start(to);
  fence();
}

void Deferred::defer(std::function<void(const Serial&)> work) const {
  queue_->waiting.push_back(std::move(work));
}

Deferred::Timer::Timer(const Deferred& exec)
    : HostBackend::Timer(Serial()), fence_([exec] { exec.fence(); }) {}

void Deferred::Timer::start() {
  fence_();
  HostBackend::Timer::start();
}

double Deferred::Timer::elapsed_seconds() const {
  fence_();
  return HostBackend::Timer::elapsed_seconds();
}

void detail::copy_region(const Deferred& exec, const Region& to, const Region& from) {
  exec.defer([=](const Serial& serial) { copy_region(serial, to, from); });
  if (to.on_host || from.on_host) exec.fence();
}

void detail::fill_region(const Deferred& exec, const Region& to, const void* value) {
  const auto* const first = static_cast<const std::byte*>(value);
  exec.defer([to, held = std::vector(first, first + to.element_bytes)](const Serial& serial) {
    fill_region(serial, to, held.data());
  });
}

}  // namespace portbench
