#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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
  std::optional<double> power_limit_watts() const;
  /// Since the driver was loaded. It moves in steps, some tens of milliseconds apart.
  std::optional<double> joules() const;
  /// What holds the clocks down now, apart from idleness.
  std::vector<std::string> throttle_reasons() const;
  bool is_in_mig_mode() const;

 private:
  explicit Nvml(void* device) : device_(device) {}
  void* device_;
};

/// The words for NVML's mask of clock events. A bit that is not known is given by its value.
std::vector<std::string> throttle_reasons_in(std::uint64_t bits);

}  // namespace portbench::machine
