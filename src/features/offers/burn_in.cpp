#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "portbench/base/text.hpp"
#include "portbench/health/health.hpp"
#include "portbench/offers/sections.hpp"

namespace portbench::offers {
namespace {

using imports::Reading;

/// Beyond this many devices, a chart shows those whose last value is lowest or highest.
constexpr std::size_t most_devices = 12;

/// A line for each device, with the parts of the burn-in for which `value` gives one.
struct TimeChart {
  std::string unit;
  std::map<std::string, std::vector<std::pair<double, Value>>> devices;

  void add(const Reading& reading, double value) {
    devices[reading.host() + " " + reading.device_name()].emplace_back(
        *reading.result->burn_in_seconds / 60, Value{value, value, value});
  }

  Chart drawn(const std::string& title) const {
    LineChart chart{title, "Minutes", unit};
    chart.has_markers = false;
    for (const auto& [name, points] : devices) {
      Line& line = chart.lines.emplace_back(Line{name, 0, points});
      std::ranges::sort(line.points, {}, [](const auto& point) { return point.first; });
      chart.has_markers = chart.has_markers || points.size() < 10;
    }
    if (chart.lines.size() > most_devices) {
      std::ranges::sort(chart.lines, {},
                        [](const Line& line) { return line.points.back().second.middle; });
      chart.lines.erase(chart.lines.begin() + most_devices / 2,
                        chart.lines.end() - most_devices / 2);
      chart.title += ": the lowest and highest devices";
    }
    for (std::size_t k = 0; k < chart.lines.size(); ++k) chart.lines[k].style = k;
    return render::draw(chart);
  }
};

std::vector<Chart> burn_in_charts(const imports::Fleet& fleet) {
  struct Sensor {
    const char* metric;
    const char* title;
    const char* unit;
    double scale;
  };
  constexpr std::array<Sensor, 6> sensors{
      {{"core_hertz", "core clock", "MHz", 1e6},
       {"memory_hertz", "memory clock", "MHz", 1e6},
       {"celsius", "temperature", "°C", 1},
       {"watts", "power", "W", 1},
       {"ecc_corrected", "corrected ECC errors", "Errors", 1},
       {"ecc_uncorrected", "uncorrected ECC errors", "Errors", 1}}};
  std::map<std::tuple<bool, std::size_t, std::string>, TimeChart> charts;
  for (const Reading& reading : fleet.readings()) {
    const results::CaseResult& part = *reading.result;
    if (!part.burn_in_seconds) continue;
    const auto add = [&](std::size_t place, const std::string& title, const std::string& unit,
                         double value) {
      const bool is_cpu = !part.spec.device;
      charts.try_emplace({is_cpu, place, (is_cpu ? "CPU " : "GPU ") + title}, TimeChart{unit})
          .first->second.add(reading, value);
    };
    if (part.seconds && part.seconds->median > 0) {
      add(0, part.spec.type.empty() ? "memory" : part.spec.type + " arithmetic",
          results::unit_of(part.merit()).name,
          shown(results::work_of(part) / part.seconds->median, part.merit()));
    }
    for (std::size_t k = 0; k < sensors.size(); ++k) {
      const auto value = part.metrics.find(sensors[k].metric);
      if (value != part.metrics.end() && std::isfinite(value->second))
        add(k + 1, sensors[k].title, sensors[k].unit, value->second / sensors[k].scale);
    }
  }
  std::vector<Chart> figures;
  figures.reserve(charts.size());
  for (const auto& [key, chart] : charts) figures.push_back(chart.drawn(std::get<2>(key)));
  return figures;
}

}  // namespace

judge::Judgement health_of(const imports::Fleet& fleet) {
  judge::Judgement all{.titles = health::titles};
  for (const results::Result& run : fleet.runs()) {
    if (run.health)
      std::ranges::move(health::judgement_of(run, {}, true).entries,
                        std::back_inserter(all.entries));
  }
  if (all.entries.empty()) return all;
  for (const auto* const files : {&fleet.damaged(), &fleet.unread()}) {
    for (const imports::Remark& file : *files)
      all.entries.push_back(
          {file.file, file.file, judge::State::no_evidence, "", "it was not read in full"});
  }
  std::ranges::stable_sort(all.entries, {}, &judge::Entry::state);
  return all;
}

Document health_checks(const Subject& subject) {
  const judge::Judgement judgement = health_of(subject.fleet);
  std::vector<std::string> lines;
  lines.reserve(judgement.entries.size());
  for (const judge::Entry& finding : judgement.entries)
    lines.push_back(fmt::format("{} – {}: {}.", finding.label(), finding.group, finding.text));
  return render::section(
      "Health",
      judgement.heading() +
          " A speed here is the best sample's, while the charts and tables give medians.",
      {}, {{.points = base::at_most(40, lines)}});
}

Document burn_in(const Subject& subject) {
  return render::section(
      "Burn-in",
      "Each device takes the memory test and the arithmetic in turn, so its clocks and power "
      "alternate. A sensor that could not be read has no chart.",
      burn_in_charts(subject.fleet));
}

}  // namespace portbench::offers
