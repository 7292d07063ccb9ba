#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "portbench/machine/machine.hpp"

namespace portbench::machine {

/// What NVIDIA's management library tells of one GPU. It is loaded at run time, and whatever it
/// lacks or refuses is unknown.
class Nvml {
 public:
  /// By UUID, since NVML numbers the GPUs in its own way.
  static std::optional<Nvml> open(const std::string& uuid);

  static std::string driver_version();
  std::optional<double> most_core_hertz() const;
  std::optional<double> most_memory_hertz() const;
  std::optional<double> core_hertz() const;
  std::optional<double> memory_hertz() const;
  std::optional<double> power_limit_watts() const;
  std::optional<double> default_power_limit_watts() const;
  std::optional<double> watts() const;
  std::optional<double> celsius() const;
  std::optional<double> free_bytes() const;
  PcieLink link() const;
  PcieLink best_link() const;
  /// With `uncorrected_errors`, those of the memory since the driver was loaded.
  std::optional<double> corrected_errors() const;
  std::optional<double> uncorrected_errors() const;
  /// 1 if a bad row or page waits for a reset to be replaced, 2 if none is left for that, else 0.
  std::optional<double> memory_repair() const;
  /// Since the driver was loaded. It moves in steps, some tens of milliseconds apart.
  std::optional<double> joules() const;
  /// NVML's mask of the events that hold the clocks down now.
  std::optional<std::uint64_t> clock_events() const;
  bool is_in_mig_mode() const;

 private:
  explicit Nvml(void* device) : device_(device) {}
  void* device_;
};

// Parts of NVML's mask of clock events.
inline constexpr std::uint64_t power_events = 0x4;
inline constexpr std::uint64_t heat_events = 0x60;
inline constexpr std::uint64_t hardware_events = 0x88;

/// The words for NVML's mask of clock events. A bit that is not known is given by its value.
std::vector<std::string> throttle_reasons_in(std::uint64_t bits);

}  // namespace portbench::machine
