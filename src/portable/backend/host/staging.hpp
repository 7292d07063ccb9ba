#pragma once

#include <memory>

#include "portbench/portable/backend/host/host.hpp"
#include "portbench/portable/detail/walk.hpp"

namespace portbench::detail {

/// Boxes on the CPU. A thread brings a box of each crossing operand into the first operand's order,
/// in buffers that stay in its own cache. An ordinary loop then finds all operands in one order.
class Staging {
 public:
  using Addresses = std::array<const void*, max_operands>;
  /// Gets a walk through one box, and where each operand's part of it starts.
  using Visit = FunctionRef<void(const Walk&, const Addresses&)>;

  Staging(const Walk& walk, std::size_t element_bytes, int threads);

  /// 0 where a strided loop does as well.
  Index boxes() const;

  void visit(Share boxes, const Addresses& operands, Visit visit) const;

 private:
  struct Plan;
  std::shared_ptr<const Plan> plan_;
};

}  // namespace portbench::detail
