#pragma once

#include <optional>
#include <set>
#include <thread>
#include <vector>

#include "portbench/machine/nvml.hpp"

namespace portbench::measure {

/// What a GPU did over a stretch of time.
struct GpuRecord {
  struct Step {
    double seconds;  ///< since the start
    double joules;
  };

  std::set<std::string> throttle_reasons;
  std::optional<double> lowest_core_hertz;  ///< while it was throttled
  std::vector<Step> energy;                 ///< when the counter was seen to move

  /// Between the counter's steps, after the power has risen. Nothing if they span too little time.
  std::optional<double> watts() const;
};

/// Tests put a fake behind it.
class Watch {
 public:
  Watch() = default;
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  virtual ~Watch() = default;

  /// Forgets what it has seen so far.
  virtual void start() = 0;
  virtual GpuRecord stop() = 0;
};

/// Asks NVML from a thread of its own, since a supervisor sleeps while a sample runs.
class GpuWatch final : public Watch {
 public:
  explicit GpuWatch(machine::Nvml gpu) : gpu_(gpu) {}

  void start() override;
  GpuRecord stop() override;

 private:
  machine::Nvml gpu_;
  GpuRecord record_;
  std::jthread thread_;
};

}  // namespace portbench::measure
