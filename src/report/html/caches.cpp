#include <fmt/format.h>

#include <algorithm>

#include "portbench/report/case_table.hpp"
#include "portbench/report/html/sections.hpp"

namespace portbench::report::html {
namespace {

/// With its plateaus in words below it.
Html cache_chart(const std::string& title, const std::vector<const analysis::Figure*>& figures) {
  const bool is_latency = figures.front()->result().latency_seconds().has_value();
  std::map<double, Value> points;
  std::vector<results::CaseResult> medians;
  for (const analysis::Figure* figure : figures) {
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
    median.seconds = {analysis::work_of(median) / figure->rate};
  }
  if (points.empty()) return {};
  std::vector<std::string> plateaus;
  for (const results::Plateau& plateau : results::plateaus_of(medians))
    plateaus.push_back(plateau.level + ": " + plateau_text(plateau));
  const LineChart chart{title,
                        "Bytes",
                        is_latency ? "ns a load" : "GB/s",
                        Scale::Kind::bytes,
                        {{figures.front()->spec().kernel, 0, {points.begin(), points.end()}}},
                        cache_marks(*figures.front()),
                        {},
                        Scale::Kind::logarithmic};
  return element("div", draw(chart) + list(plateaus, 8));
}

}  // namespace

std::vector<Scale::Tick> cache_marks(const analysis::Figure& figure) {
  const analysis::Reading& reading = *figure.example;
  std::vector<Scale::Tick> marks;
  for (const machine::CacheLevel& cache : machine::reachable_caches(
           reading.node->cpu, reading.spec().device ? reading.gpu() : nullptr,
           reading.spec().backend == "serial" ? 1 : reading.spec().threads.value_or(INT32_MAX)))
    marks.push_back({static_cast<double>(cache.bytes), fmt::format("L{}", cache.level)});
  if (reading.spec().device && reading.gpu() == nullptr) marks.clear();
  return marks;
}

Html cache_sweeps(const Subject& subject) {
  std::vector<Html> charts;
  for (const analysis::Platform& platform : subject.platforms) {
    for (const auto& [name, figures] : platform.sets_along(analysis::size_axis)) {
      if (bench::probes_caches(figures.front()->result().about.probe))
        charts.push_back(cache_chart(platform.name + ": " + name, figures));
    }
  }
  return section("Caches and memory",
                 "The time of one dependent load, and the read bandwidth, against the size of the "
                 "array. Dashed lines mark the caches, and the plateaus stand below each chart.",
                 gallery(charts));
}

}  // namespace portbench::report::html
