#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "portbench/machine/machine.hpp"
#include "portbench/machine/sensors.hpp"

namespace portbench::machine {

/// What NVIDIA's management library tells of one GPU. It is loaded at run time, and whatever it
/// lacks or refuses is unknown.
class Nvml {
 public:
  /// By UUID, since NVML numbers the GPUs in its own way.
  static std::optional<Nvml> open(const std::string& uuid);

  /// Adds what CUDA does not tell of the GPU.
  void describe(Gpu& gpu) const;
  SensorValues read_sensors() const;
  /// Only those of its PCIe link.
  SensorValues read_link() const;
  std::optional<double> core_hertz() const;
  std::optional<double> free_bytes() const;
  /// Since the driver was loaded. It moves in steps, some tens of milliseconds apart.
  std::optional<double> joules() const;
  /// NVML's mask of the events that hold the clocks down now.
  std::optional<std::uint64_t> clock_events() const;

 private:
  explicit Nvml(void* device) : device_(device) {}
  void* device_;
};

/// The values whose names start with `held_by`, from NVML's mask.
SensorValues holds_in(std::uint64_t clock_events);

/// The words for NVML's mask of clock events. A bit that is not known is given by its value.
std::vector<std::string> throttle_reasons_in(std::uint64_t bits);

}  // namespace portbench::machine
