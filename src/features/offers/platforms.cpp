#include "portbench/offers/platforms.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "portbench/base/statistics.hpp"
#include "portbench/base/text.hpp"

namespace portbench::offers {
namespace {

constexpr std::size_t most_machines = 8;

std::string hardware_of(const imports::Reading& reading) {
  const std::string model = reading.model();
  return !model.empty() ? model : (reading.spec().device ? "GPU" : "CPU");
}

/// Of several runs on one device, the median one stands for it.
void settle(Figure& figure) {
  std::map<std::pair<std::string_view, std::string>, std::vector<DeviceRate>> runs;
  for (const DeviceRate& run : figure.devices)
    runs[{run.reading->host(), run.reading->device_key()}].push_back(run);
  const bool is_one_run = figure.devices.size() == 1;
  const auto [lowest, highest] = std::ranges::minmax(figure.devices, {}, &DeviceRate::rate);
  figure.devices.clear();
  std::vector<double> rates;
  for (auto& [device, each] : runs) {
    std::ranges::sort(each, {}, &DeviceRate::rate);
    rates.push_back(figure.devices.emplace_back(each[(each.size() - 1) / 2]).rate);
  }
  std::ranges::sort(figure.devices, {}, &DeviceRate::rate);
  figure.rate = base::median(rates);
  const results::Timing& seconds = *figure.example->result->seconds;
  const auto at = [&](double time) {
    return time > 0 ? figure.rate * seconds.median / time : figure.rate;
  };
  figure.low = is_one_run ? at(seconds.high) : lowest.rate;
  figure.high = is_one_run ? at(seconds.low) : highest.rate;
}

void name_platforms(std::vector<Platform>& platforms) {
  const auto kind = [](const Platform& platform) -> std::string {
    if (platform.backend == "cuda") return "GPU";
    return platform.backend == "openmp" ? "CPU" : platform.backend;
  };
  for (Platform& platform : platforms) {
    const auto siblings = std::ranges::count(platforms, platform.machine, &Platform::machine);
    const auto twins = std::ranges::count_if(platforms, [&](const Platform& other) {
      return other.machine == platform.machine && other.backend == platform.backend;
    });
    platform.name = platform.machine;
    if (siblings > 1)
      platform.name += twins > 1 ? fmt::format(" {} {}", platform.hardware, platform.backend)
                                 : fmt::format(" {}", kind(platform));
  }
}

}  // namespace

std::vector<DeviceRate> Figure::outliers() const {
  std::vector<DeviceRate> found;
  const auto distance = [&](const DeviceRate& device) { return std::abs(device.rate / rate - 1); };
  std::ranges::copy_if(devices, std::back_inserter(found), [&](const DeviceRate& device) {
    return distance(device) > imports::outlier_share;
  });
  std::ranges::stable_sort(found, std::greater(), distance);
  return found;
}

const Figure* Platform::find(const std::string& description) const {
  const auto found = figures.find(description);
  return found == figures.end() ? nullptr : &found->second;
}

const Figure* Platform::nearest_to(const Figure& other) const {
  const std::string& kernel = other.spec().kernel;
  const auto found = figures.lower_bound(kernel);  // a description starts with its kernel
  return !kernel.empty() && found != figures.end() && found->second.spec().kernel == kernel
             ? &found->second
             : nullptr;
}

std::map<std::string, std::vector<const Figure*>> Platform::sets_along(unsigned axes) const {
  std::map<std::string, std::vector<const Figure*>> sets;
  for (const auto& entry : figures)
    sets[results::describe(entry.second.result(), axes)].push_back(&entry.second);
  std::erase_if(sets, [](const auto& set) { return set.second.size() < 2; });
  return sets;
}

std::vector<Platform> platforms_of(const imports::Fleet& fleet) {
  std::set<std::string_view> labels;
  for (const results::Result& run : fleet.runs()) labels.insert(run.machine.label);
  std::map<std::tuple<bool, std::string, std::string, std::string>,
           std::pair<Platform, std::set<std::string_view>>>
      found;
  for (const imports::Reading& reading : fleet.readings()) {
    const results::CaseResult& result = *reading.result;
    const bool counts =
        result.status == results::Status::passed || result.status == results::Status::unchecked;
    if (!counts || result.burn_in_seconds || !result.seconds || result.seconds->median <= 0)
      continue;
    const std::string hardware = hardware_of(reading);
    const std::string machine =
        labels.size() > most_machines ? hardware : reading.run->machine.label;
    auto& [platform, hosts] =
        found
            .try_emplace({!result.spec.device, machine, result.spec.backend, hardware},
                         Platform{machine, hardware, result.spec.backend},
                         std::set<std::string_view>{})
            .first->second;
    hosts.insert(reading.host());
    Figure& figure =
        platform.figures.try_emplace(results::describe(result), Figure{&reading, result.merit()})
            .first->second;
    figure.devices.push_back({&reading, results::work_of(result) / result.seconds->median});
    if (results::work_of(result) < results::work_of(*figure.smallest->result))
      figure.smallest = &reading;
    if (results::work_of(result) > results::work_of(*figure.largest->result))
      figure.largest = &reading;
    if (result.status == results::Status::unchecked) figure.unchecked = &reading;
  }
  std::vector<Platform> platforms;
  for (auto& entry : found) {
    Platform& platform = platforms.emplace_back(std::move(entry.second.first));
    platform.hosts = entry.second.second.size();
    for (auto& figure : platform.figures) settle(figure.second);
  }
  name_platforms(platforms);
  return platforms;
}

}  // namespace portbench::offers
