#include "portbench/machine/nvml.hpp"

#include <fmt/format.h>

#include <array>

#include "portbench/bench/failures.hpp"
#include "portbench/bench/shared_library.hpp"

// Some toolkits lack nvml.h, so the few calls are declared where they are made. Each gives 0 on
// success.
namespace portbench::machine {
namespace {

constexpr int core_clock = 1;
constexpr int memory_clock = 2;
constexpr int since_loading = 0;
constexpr int of_the_die = 0;

// Parts of NVML's mask of clock events.
constexpr std::uint64_t power_events = 0x4;
constexpr std::uint64_t heat_events = 0x60;
constexpr std::uint64_t hardware_events = 0x88;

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

std::optional<int> read_count(const char* name, void* device) {
  const std::optional<double> count = read<unsigned>(name, 1, device);
  return count > 0 ? std::optional(static_cast<int>(*count)) : std::nullopt;
}

/// 1 if a bad row or page waits for a reset to be replaced, 2 if none is left for that, else 0.
std::optional<double> memory_repair(void* device) {
  std::array<unsigned, 2> rows{};
  unsigned is_pending = 0;
  unsigned has_failed = 0;
  if (!call("nvmlDeviceGetRemappedRows", device, rows.data(), &rows[1], &is_pending, &has_failed) &&
      !call("nvmlDeviceGetRetiredPagesPendingStatus", device, &is_pending))
    return std::nullopt;
  return has_failed != 0 ? 2 : (is_pending != 0 ? 1 : 0);
}

PcieLink current_link(void* device) {
  return {read_count("nvmlDeviceGetCurrPcieLinkGeneration", device),
          read_count("nvmlDeviceGetCurrPcieLinkWidth", device)};
}

}  // namespace

std::optional<Nvml> Nvml::open(const std::string& uuid) {
  void* device = nullptr;
  return call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device) ? std::optional(Nvml(device))
                                                                  : std::nullopt;
}

void Nvml::describe(Gpu& gpu) const {
  unsigned mig_mode = 0;
  unsigned pending = 0;
  mark_if_mig(gpu, call("nvmlDeviceGetMigMode", device_, &mig_mode, &pending) && mig_mode == 1);
  std::array<char, 81> release{};
  if (call("nvmlSystemGetDriverVersion", release.data(), 80U)) gpu.driver_release = release.data();
  if (const auto hertz = read<unsigned>("nvmlDeviceGetMaxClockInfo", 1e6, device_, core_clock))
    gpu.core_hertz = hertz;
  gpu.memory_hertz = read<unsigned>("nvmlDeviceGetMaxClockInfo", 1e6, device_, memory_clock);
  gpu.power_limit_watts = read<unsigned>("nvmlDeviceGetEnforcedPowerLimit", 1e-3, device_);
  gpu.default_power_limit_watts =
      read<unsigned>("nvmlDeviceGetPowerManagementDefaultLimit", 1e-3, device_);
  gpu.link = current_link(device_);
  gpu.best_link = {read_count("nvmlDeviceGetMaxPcieLinkGeneration", device_),
                   read_count("nvmlDeviceGetMaxPcieLinkWidth", device_)};
}

SensorValues Nvml::read_link() const {
  const PcieLink link = current_link(device_);
  return known_values({{"pcie_generation", link.generation}, {"pcie_width", link.width}});
}

SensorValues Nvml::read_sensors() const {
  const auto errors = [&](int kind) {
    return read<unsigned long long>("nvmlDeviceGetTotalEccErrors", 1, device_, kind, since_loading);
  };
  SensorValues values = read_link();
  values.merge(known_values(
      {{"core_hertz", core_hertz()},
       {"memory_hertz", read<unsigned>("nvmlDeviceGetClockInfo", 1e6, device_, memory_clock)},
       {"celsius", read<unsigned>("nvmlDeviceGetTemperature", 1, device_, of_the_die)},
       {"watts", read<unsigned>("nvmlDeviceGetPowerUsage", 1e-3, device_)},
       {"ecc_corrected", errors(0)},
       {"ecc_uncorrected", errors(1)},
       {"memory_repair", memory_repair(device_)}}));
  if (const auto events = clock_events()) values.merge(holds_in(*events));
  return values;
}

std::optional<double> Nvml::core_hertz() const {
  return read<unsigned>("nvmlDeviceGetClockInfo", 1e6, device_, core_clock);
}

std::optional<double> Nvml::free_bytes() const {
  std::array<unsigned long long, 3> total_free_used{};
  if (!call("nvmlDeviceGetMemoryInfo", device_, total_free_used.data())) return std::nullopt;
  return static_cast<double>(total_free_used[1]);
}

std::optional<double> Nvml::joules() const {
  return read<unsigned long long>("nvmlDeviceGetTotalEnergyConsumption", 1e-3, device_);
}

std::optional<std::uint64_t> Nvml::clock_events() const {
  unsigned long long bits = 0;
  const bool is_known = call("nvmlDeviceGetCurrentClocksEventReasons", device_, &bits) ||
                        call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &bits);
  return is_known ? std::optional<std::uint64_t>(bits) : std::nullopt;
}

SensorValues holds_in(std::uint64_t clock_events) {
  const auto flag = [&](std::uint64_t mask) { return (clock_events & mask) != 0 ? 1.0 : 0.0; };
  return {{"held_by_power", flag(power_events)},
          {"held_by_heat", flag(heat_events)},
          {"held_by_hardware", flag(hardware_events)}};
}

std::vector<std::string> throttle_reasons_in(std::uint64_t bits) {
  constexpr std::uint64_t idle = 0x1;
  constexpr std::array<std::pair<std::uint64_t, const char*>, 7> meanings{
      {{0x2, "a clock setting"},
       {power_events, "its power limit"},
       {0x8, "a hardware slowdown"},
       {0x10, "a slower GPU in its sync boost group"},
       {heat_events, "heat"},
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
