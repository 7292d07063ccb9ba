#include "portbench/machine/sensors.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>

#include "portbench/base/text.hpp"
#include "portbench/machine/system_files.hpp"

namespace portbench::machine {
namespace {

using Files = std::vector<std::filesystem::path>;

std::vector<double> numbers_in(const Files& folders, const char* file) {
  std::vector<double> numbers;
  for (const auto& folder : folders) {
    if (const auto number = lone_number(folder / file))
      numbers.push_back(static_cast<double>(*number));
  }
  return numbers;
}

std::optional<double> total_in(const Files& folders, const char* file) {
  const std::vector<double> numbers = numbers_in(folders, file);
  if (numbers.empty()) return std::nullopt;
  return std::accumulate(numbers.begin(), numbers.end(), 0.0);
}

class CpuSensors {
 public:
  explicit CpuSensors(const std::filesystem::path& root)
      : clocks_(entries_of(root / "sys/devices/system/cpu/cpufreq")),
        cores_(entries_of(root / "sys/devices/system/cpu")),
        thermometers_(entries_of(root / "sys/class/hwmon")),
        packages_(entries_of(root / "sys/class/powercap")),
        controllers_(entries_of(root / "sys/devices/system/edac/mc")) {
    std::erase_if(thermometers_, [](const auto& folder) {
      return !base::contains(std::array{"coretemp", "k10temp", "zenpower", "cpu_thermal"},
                             first_word(folder / "name"));
    });
    // Other zones are parts of a package, or the same package through another interface.
    std::erase_if(packages_, [](const std::filesystem::path& folder) {
      return !folder.filename().string().starts_with("intel-rapl:") ||
             !first_word(folder / "name").starts_with("package");
    });
  }

  SensorValues operator()() {
    SensorValues values = known_values({{"ecc_corrected", total_in(controllers_, "ce_count")},
                                        {"ecc_uncorrected", total_in(controllers_, "ue_count")}});
    if (auto kilohertz = numbers_in(clocks_, "scaling_cur_freq"); !kilohertz.empty()) {
      std::ranges::sort(kilohertz);
      values["core_hertz"] = 1e3 * kilohertz[kilohertz.size() / 2];
    }
    if (const auto millidegrees = numbers_in(thermometers_, "temp1_input"); !millidegrees.empty())
      values["celsius"] = std::ranges::max(millidegrees) / 1e3;
    if (const auto count = total_in(cores_, "thermal_throttle/core_throttle_count")) {
      if (!first_throttles_) first_throttles_ = count;
      values["held_by_heat"] = count > first_throttles_ ? 1 : 0;
    }

    const std::optional<double> microjoules = total_in(packages_, "energy_uj");
    const auto now = std::chrono::steady_clock::now();
    if (microjoules_ && microjoules > microjoules_) {  // the counters wrap around
      values["watts"] = (*microjoules - *microjoules_) /
                        std::chrono::duration<double, std::micro>(now - read_at_).count();
    }
    microjoules_ = microjoules;
    read_at_ = now;
    return values;
  }

 private:
  Files clocks_;
  Files cores_;
  Files thermometers_;
  Files packages_;
  Files controllers_;
  std::optional<double> first_throttles_;
  std::optional<double> microjoules_;
  std::chrono::steady_clock::time_point read_at_;
};

}  // namespace

SensorValues known_values(const std::map<std::string, std::optional<double>>& readings) {
  SensorValues values;
  for (const auto& [name, value] : readings) {
    if (value) values[name] = *value;
  }
  return values;
}

Sensors cpu_sensors(const std::filesystem::path& root) { return CpuSensors(root); }

}  // namespace portbench::machine
