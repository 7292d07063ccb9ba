#include "portbench/measure/gpu_watch.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace portbench::measure {
namespace {

constexpr std::chrono::milliseconds interval{10};
constexpr double rising_seconds = 0.3;
/// Each end of the span is known to within one interval, so this is good to about 2%.
constexpr double least_span_seconds = 0.5;

}  // namespace

std::optional<double> GpuRecord::watts() const {
  const auto first =
      std::ranges::find_if(energy, [](const Step& step) { return step.seconds >= rising_seconds; });
  if (first == energy.end() || energy.back().seconds - first->seconds < least_span_seconds)
    return std::nullopt;
  const double watts =
      (energy.back().joules - first->joules) / (energy.back().seconds - first->seconds);
  return watts > 0 ? std::optional(watts) : std::nullopt;
}

void GpuWatch::start() {
  stop();
  thread_ = std::jthread([this](const std::stop_token& stopping) {
    const auto started = std::chrono::steady_clock::now();
    for (std::optional<double> before; !stopping.stop_requested();
         std::this_thread::sleep_for(interval)) {
      const std::optional<double> joules = gpu_.joules();
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;
      if (joules && before && joules != before)
        record_.energy.push_back({elapsed.count(), *joules});
      before = joules;
      const std::vector<std::string> reasons = gpu_.throttle_reasons();
      if (reasons.empty()) continue;
      record_.throttle_reasons.insert(reasons.begin(), reasons.end());
      if (const auto hertz = gpu_.core_hertz())
        record_.lowest_core_hertz = std::min(*hertz, record_.lowest_core_hertz.value_or(*hertz));
    }
  });
}

GpuRecord GpuWatch::stop() {
  thread_ = {};
  return std::exchange(record_, {});
}

}  // namespace portbench::measure
