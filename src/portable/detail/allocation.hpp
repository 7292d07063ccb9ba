#pragma once

#include <atomic>
#include <cstddef>
#include <string>

namespace portbench {

/// What new memory holds.
enum class Contents { zeroed, uninitialised };

namespace detail {

/// A labelled block of memory that frees itself when its last user lets go.
class Allocation {
 public:
  using Allocate = void* (*)(std::size_t bytes, Contents contents);
  using Deallocate = void (*)(void* data, std::size_t bytes) noexcept;

  /// The caller is the first user.
  static Allocation* create(std::string label, std::size_t bytes, Contents contents,
                            Allocate allocate, Deallocate deallocate);

  /// The same for a block that exists already.
  static Allocation* adopt(std::string label, void* data, std::size_t bytes, Deallocate deallocate);
  /// For its only user, who will free the block.
  void disown() noexcept {
    data_ = nullptr;
    bytes_ = 0;
  }

  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  void retain() noexcept { users_.fetch_add(1, std::memory_order_relaxed); }
  void release() noexcept;

  void* data() const { return data_; }
  const std::string& label() const { return label_; }
  long users() const { return users_.load(std::memory_order_relaxed); }

 private:
  Allocation(std::string label, std::size_t bytes, Contents contents, Allocate allocate,
             Deallocate deallocate);
  ~Allocation() { deallocate_(data_, bytes_); }

  std::atomic<long> users_{1};
  std::string label_;
  std::size_t bytes_;
  Deallocate deallocate_;
  void* data_;
};

}  // namespace detail
}  // namespace portbench
