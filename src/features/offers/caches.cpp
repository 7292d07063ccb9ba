#include <fmt/format.h>

#include <algorithm>

#include "portbench/base/text.hpp"
#include "portbench/offers/sections.hpp"
#include "portbench/run/case_table.hpp"

namespace portbench::offers {
namespace {

/// With its plateaus in words below it.
Chart cache_chart(const std::string& title, const std::vector<const Figure*>& figures) {
  const bool is_latency = figures.front()->result().latency_seconds().has_value();
  std::map<double, Value> points;
  std::vector<results::CaseResult> medians;
  for (const Figure* figure : figures) {
    const auto bytes = static_cast<double>(figure->result().about.footprint_bytes.value_or(0));
    if (bytes <= 0) continue;
    points[bytes] = is_latency ? Value{1e9 / figure->rate, 1e9 / figure->high, 1e9 / figure->low}
                               : value_of(*figure);
    // Over several devices, the median one stands for all.
    results::CaseResult& median = medians.emplace_back(figures.front()->result());
    median.about = figure->result().about;
    median.cache_level = figure->result().cache_level;
    median.bytes = figure->result().bytes;
    median.items = figure->result().items;
    median.seconds = {results::work_of(median) / figure->rate};
  }
  if (points.empty()) return {};
  std::vector<std::string> plateaus;
  for (const results::Plateau& plateau : results::plateaus_of(medians))
    plateaus.push_back(plateau.level + ": " + run::plateau_text(plateau));
  const LineChart chart{title,
                        "Bytes",
                        is_latency ? "ns a load" : "GB/s",
                        Scale::Kind::bytes,
                        {{figures.front()->spec().kernel, 0, {points.begin(), points.end()}}},
                        cache_marks(*figures.front()),
                        {},
                        Scale::Kind::logarithmic};
  return {render::draw(chart).drawing, base::at_most(8, plateaus)};
}

}  // namespace

std::vector<Scale::Tick> cache_marks(const Figure& figure) {
  const imports::Reading& reading = *figure.example;
  std::vector<Scale::Tick> marks;
  for (const machine::CacheLevel& cache : machine::reachable_caches(
           reading.node->cpu, reading.spec().device ? reading.gpu() : nullptr,
           reading.spec().backend == "serial" ? 1 : reading.spec().threads.value_or(INT32_MAX)))
    marks.push_back({static_cast<double>(cache.bytes), fmt::format("L{}", cache.level)});
  if (reading.spec().device && reading.gpu() == nullptr) marks.clear();
  return marks;
}

Document cache_sweeps(const Subject& subject) {
  std::vector<Chart> charts;
  for (const Platform& platform : subject.platforms) {
    for (const auto& [name, figures] : platform.sets_along(results::size_axis)) {
      if (bench::probes_caches(figures.front()->result().about.probe))
        charts.push_back(cache_chart(platform.name + ": " + name, figures));
    }
  }
  return render::section(
      "Caches and memory",
      "The time of one dependent load, and the read bandwidth, against the size of the "
      "array. Dashed lines mark the caches, and the plateaus stand below each chart.",
      charts);
}

}  // namespace portbench::offers
