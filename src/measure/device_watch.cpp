#include "portbench/measure/device_watch.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace portbench::measure {
namespace {

constexpr std::chrono::milliseconds interval{10};
constexpr int turns_a_reading = 20;  // of the sensors, which are slower to read
constexpr double rising_seconds = 0.3;
/// Each end of the span is known to within one interval, so this is good to about 2%.
constexpr double least_span_seconds = 0.5;

}  // namespace

std::optional<double> DeviceRecord::watts() const {
  const auto first =
      std::ranges::find_if(energy, [](const Step& step) { return step.seconds >= rising_seconds; });
  if (first == energy.end() || energy.back().seconds - first->seconds < least_span_seconds)
    return std::nullopt;
  const double watts =
      (energy.back().joules - first->joules) / (energy.back().seconds - first->seconds);
  return watts > 0 ? std::optional(watts) : std::nullopt;
}

machine::SensorValues DeviceRecord::sensor_summary() const {
  machine::SensorValues summary;
  for (auto [name, values] : sensors) {
    if (name == "ecc_corrected") summary["ecc_corrected_before"] = values.front();
    std::ranges::sort(values);
    const bool is_level = name.ends_with("hertz") || name == "watts";
    summary[name] = is_level ? values[values.size() / 2] : values.back();
  }
  return summary;
}

void DeviceWatch::read_sensors() {
  if (!sensors_) return;
  for (const auto& [name, value] : sensors_()) record_.sensors[name].push_back(value);
}

void DeviceWatch::start() {
  stop();
  thread_ = std::jthread([this](const std::stop_token& stopping) {
    const auto started = std::chrono::steady_clock::now();
    int turn = 0;
    for (std::optional<double> before; !stopping.stop_requested();
         std::this_thread::sleep_for(interval)) {
      if (turn++ % turns_a_reading == 0) read_sensors();
      if (!gpu_) continue;
      const std::optional<double> joules = gpu_->joules();
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;
      if (joules && before && joules != before)
        record_.energy.push_back({elapsed.count(), *joules});
      before = joules;
      const std::uint64_t events = gpu_->clock_events().value_or(0);
      const std::vector<std::string> reasons = machine::throttle_reasons_in(events);
      if (reasons.empty()) continue;
      for (const auto& [name, value] : machine::holds_in(events)) {  // a brake may be brief
        if (record_.sensors.contains(name)) record_.sensors[name].push_back(value);
      }
      record_.throttle_reasons.insert(reasons.begin(), reasons.end());
      if (const auto hertz = gpu_->core_hertz())
        record_.lowest_core_hertz = std::min(*hertz, record_.lowest_core_hertz.value_or(*hertz));
    }
  });
}

DeviceRecord DeviceWatch::stop() {
  const bool was_watching = thread_.joinable();
  thread_ = {};
  if (was_watching) read_sensors();  // so that no error at the end goes uncounted
  return std::exchange(record_, {});
}

}  // namespace portbench::measure
