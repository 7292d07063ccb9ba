#pragma once

#include "portbench/portable/backend/host/host.hpp"

namespace portbench {

/// Runs loops on the calling thread.
class Serial : public HostBackend {
 public:
  Serial() : HostBackend("serial", 1, [](int /*threads*/, ThreadTask task) { task(0); }) {}
};

}  // namespace portbench
