#pragma once

#include "portbench/portable/backend/host/host.hpp"

namespace portbench {

/// Runs loops on a team of OpenMP threads, each taking one fixed share.
class OpenMP : public HostBackend {
 public:
  /// As many threads as the OpenMP runtime would start.
  OpenMP();
  explicit OpenMP(int threads);
};

}  // namespace portbench
