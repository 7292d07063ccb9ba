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

std::optional<double> Nvml::memory_hertz() const {
  return read<unsigned>("nvmlDeviceGetClockInfo", 1e6, device_, memory_clock);
}

std::optional<double> Nvml::default_power_limit_watts() const {
  return read<unsigned>("nvmlDeviceGetPowerManagementDefaultLimit", 1e-3, device_);
}

std::optional<double> Nvml::watts() const {
  return read<unsigned>("nvmlDeviceGetPowerUsage", 1e-3, device_);
}

std::optional<double> Nvml::celsius() const {
  constexpr int of_the_die = 0;
  return read<unsigned>("nvmlDeviceGetTemperature", 1, device_, of_the_die);
}

std::optional<double> Nvml::free_bytes() const {
  std::array<unsigned long long, 3> total_free_used{};
  if (!call("nvmlDeviceGetMemoryInfo", device_, total_free_used.data())) return std::nullopt;
  return static_cast<double>(total_free_used[1]);
}

PcieLink Nvml::link() const {
  return {read_count("nvmlDeviceGetCurrPcieLinkGeneration", device_),
          read_count("nvmlDeviceGetCurrPcieLinkWidth", device_)};
}

PcieLink Nvml::best_link() const {
  return {read_count("nvmlDeviceGetMaxPcieLinkGeneration", device_),
          read_count("nvmlDeviceGetMaxPcieLinkWidth", device_)};
}

std::optional<double> Nvml::corrected_errors() const {
  return read<unsigned long long>("nvmlDeviceGetTotalEccErrors", 1, device_, 0, since_loading);
}

std::optional<double> Nvml::uncorrected_errors() const {
  return read<unsigned long long>("nvmlDeviceGetTotalEccErrors", 1, device_, 1, since_loading);
}

std::optional<double> Nvml::memory_repair() const {
  std::array<unsigned, 2> rows{};
  unsigned is_pending = 0;
  unsigned has_failed = 0;
  if (!call("nvmlDeviceGetRemappedRows", device_, rows.data(), &rows[1], &is_pending,
            &has_failed) &&
      !call("nvmlDeviceGetRetiredPagesPendingStatus", device_, &is_pending))
    return std::nullopt;
  return has_failed != 0 ? 2 : (is_pending != 0 ? 1 : 0);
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

bool Nvml::is_in_mig_mode() const {
  unsigned current = 0;
  unsigned pending = 0;
  return call("nvmlDeviceGetMigMode", device_, &current, &pending) && current == 1;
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
