#include "portbench/machine/nvml.hpp"

#include <fmt/format.h>

#include <array>

#include "portbench/bench/errors.hpp"
#include "portbench/bench/shared_library.hpp"

// Some toolkits lack nvml.h, so the few calls are declared where they are made. Each gives 0 on
// success.
namespace portbench::machine {
namespace {

constexpr int core_clock = 1;
constexpr int memory_clock = 2;

const bench::SharedLibrary* library() {
  static const auto loaded = []() -> std::optional<bench::SharedLibrary> {
    try {
      bench::SharedLibrary nvml({"libnvidia-ml.so.1"}, "PORTBENCH_NVML", "nvmlInit_v2", "");
      if (nvml.function<int()>("nvmlInit_v2")() == 0) return nvml;
    } catch (const bench::Unavailable&) {  // NOLINT(bugprone-empty-catch): all is unknown then
    }
    return std::nullopt;
  }();
  return loaded ? &*loaded : nullptr;
}

template <class... Arguments>
bool call(const char* name, Arguments... arguments) {
  return library() != nullptr && library()->has(name) &&
         library()->function<int(Arguments...)>(name)(arguments...) == 0;
}

template <class T, class... Arguments>
std::optional<double> read(const char* name, double unit, Arguments... arguments) {
  T value = 0;
  return call(name, arguments..., &value) ? std::optional(static_cast<double>(value) * unit)
                                          : std::nullopt;
}

}  // namespace

std::optional<Nvml> Nvml::open(const std::string& uuid) {
  void* device = nullptr;
  return call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device) ? std::optional(Nvml(device))
                                                                  : std::nullopt;
}

std::string Nvml::driver_version() {
  std::array<char, 81> text{};
  return call("nvmlSystemGetDriverVersion", text.data(), 80U) ? text.data() : "";
}

std::optional<double> Nvml::most_core_hertz() const {
  return read<unsigned>("nvmlDeviceGetMaxClockInfo", 1e6, device_, core_clock);
}

std::optional<double> Nvml::most_memory_hertz() const {
  return read<unsigned>("nvmlDeviceGetMaxClockInfo", 1e6, device_, memory_clock);
}

std::optional<double> Nvml::core_hertz() const {
  return read<unsigned>("nvmlDeviceGetClockInfo", 1e6, device_, core_clock);
}

std::optional<double> Nvml::power_limit_watts() const {
  return read<unsigned>("nvmlDeviceGetEnforcedPowerLimit", 1e-3, device_);
}

std::optional<double> Nvml::joules() const {
  return read<unsigned long long>("nvmlDeviceGetTotalEnergyConsumption", 1e-3, device_);
}

std::vector<std::string> Nvml::throttle_reasons() const {
  unsigned long long bits = 0;
  const bool is_known = call("nvmlDeviceGetCurrentClocksEventReasons", device_, &bits) ||
                        call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &bits);
  return throttle_reasons_in(is_known ? bits : 0);
}

bool Nvml::is_in_mig_mode() const {
  unsigned current = 0;
  unsigned pending = 0;
  return call("nvmlDeviceGetMigMode", device_, &current, &pending) && current == 1;
}

std::vector<std::string> throttle_reasons_in(std::uint64_t bits) {
  constexpr std::uint64_t idle = 0x1;
  constexpr std::array<std::pair<std::uint64_t, const char*>, 7> meanings{
      {{0x2, "a clock setting"},
       {0x4, "its power limit"},
       {0x8, "a hardware slowdown"},
       {0x10, "a slower GPU in its sync boost group"},
       {0x60, "heat"},
       {0x80, "the power supply's brake"},
       {0x100, "its display clock"}}};
  std::vector<std::string> reasons;
  bits &= ~idle;
  for (const auto& [mask, meaning] : meanings) {
    if ((bits & mask) != 0) reasons.emplace_back(meaning);
    bits &= ~mask;
  }
  if (bits != 0) reasons.push_back(fmt::format("an unknown reason (NVML's mask {:#x})", bits));
  return reasons;
}

}  // namespace portbench::machine
