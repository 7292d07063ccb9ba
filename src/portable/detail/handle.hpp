#pragma once

#include "portbench/portable/backend/intrinsics.hpp"
#include "portbench/portable/detail/allocation.hpp"

namespace portbench::detail {

/// A view's share in its allocation. The unmanaged one is empty, and trivial to copy.
template <bool Counted>
class Handle {
 public:
  Handle() = default;
  PORTBENCH_FUNCTION explicit Handle(Allocation* /*shared*/) {}
  PORTBENCH_FUNCTION Allocation* get() const { return nullptr; }
};

template <>
class Handle<true> {
 public:
  Handle() = default;

  PORTBENCH_FUNCTION explicit Handle(Allocation* shared) : allocation_(shared) {
    if (allocation_ != nullptr) native::retain(allocation_);
  }

  PORTBENCH_FUNCTION Handle(const Handle& other) : Handle(other.allocation_) {}

  PORTBENCH_FUNCTION Handle& operator=(Handle other) noexcept {
    Allocation* const mine = allocation_;
    allocation_ = other.allocation_;
    other.allocation_ = mine;
    return *this;
  }

  PORTBENCH_FUNCTION ~Handle() {
    if (allocation_ != nullptr) native::release(allocation_);
  }

  PORTBENCH_FUNCTION Allocation* get() const { return allocation_; }

 private:
  Allocation* allocation_ = nullptr;
};

}  // namespace portbench::detail
