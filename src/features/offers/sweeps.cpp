#include <array>

#include "portbench/offers/sections.hpp"

namespace portbench::offers {
namespace {

/// All the caches of each level that the threads of this figure reach.
std::vector<Scale::Tick> cache_marks(const Figure& figure) {
  const Reading& reading = *figure.example;
  const bench::Case& spec = reading.spec();
  if (spec.device && reading.gpu() == nullptr) return {};
  const int threads = spec.backend == "serial" ? 1 : spec.threads.value_or(INT32_MAX);
  const auto caches = machine::reachable_caches(reading.node->cpu, reading.gpu(), threads);
  return mapped(caches, [](const machine::CacheLevel& cache) {
    return Scale::Tick{static_cast<double>(cache.bytes), fmt::format("L{}", cache.level)};
  });
}

/// With its plateaus in words below it.
Chart cache_chart(const std::string& title, const std::vector<const Figure*>& figures) {
  const bool is_latency = figures.front()->is_latency();
  std::map<double, Value> points;
  std::vector<CaseResult> medians;
  for (const Figure* figure : figures) {
    const auto bytes = static_cast<double>(figure->about().footprint_bytes.value_or(0));
    if (bytes <= 0) continue;
    points[bytes] = is_latency ? Value{1e9 / figure->rate, 1e9 / figure->high, 1e9 / figure->low}
                               : value_of(*figure);
    // Over several devices, the median one stands for all.
    CaseResult& median = medians.emplace_back(figures.front()->result());
    median.about = figure->about();
    median.cache_level = figure->result().cache_level;
    median.bytes = figure->result().bytes;
    median.items = figure->result().items;
    median.seconds = {work_of(median) / figure->rate};
  }
  if (points.empty()) return {};
  Names plateaus;
  for (const results::Plateau& plateau : results::plateaus_of(medians))
    plateaus.push_back(plateau.level + ": " + run::plateau_text(plateau));
  LineChart chart{title, "Bytes", is_latency ? "ns a load" : "GB/s", Scale::Kind::bytes};
  chart.lines = {{figures.front()->spec().kernel, 0, {points.begin(), points.end()}}};
  chart.marks = cache_marks(*figures.front());
  chart.y_kind = Scale::Kind::logarithmic;
  return {render::draw(chart).drawing, base::at_most(8, plateaus)};
}

constexpr std::size_t most_lines = 7;
constexpr std::array units_of_work{Merit::bytes_per_second, Merit::flops_per_second,
                                   Merit::items_per_second};

/// A line for each set with enough points. `place` gives a figure's x, or 0 to leave it out.
template <class Place>
std::vector<Line> lines_along(const Platform& platform, results::Axis axis,
                              std::size_t least_points, const Place& place) {
  std::vector<Line> lines;
  for (const auto& [name, figures] : platform.sets_along(axis)) {
    std::map<double, Value> points;
    for (const Figure* figure : figures) {
      if (place(*figure) > 0) points.emplace(place(*figure), value_of(*figure));
    }
    if (points.size() >= least_points && lines.size() < most_lines)
      lines.push_back(
          {marked(name, *figures.front()), lines.size(), {points.begin(), points.end()}});
  }
  return lines;
}

}  // namespace

Document cache_sweeps(const Subject& subject) {
  std::vector<Chart> charts;
  for (const Platform& platform : subject.platforms) {
    for (const auto& [name, figures] : platform.sets_along(results::size_axis)) {
      if (bench::probes_caches(figures.front()->about().probe))
        charts.push_back(cache_chart(platform.name + ": " + name, figures));
    }
  }
  return section("Caches and memory",
                 "The time of one dependent load, and the read bandwidth, against the size of the "
                 "array. Dashed lines mark the caches, and the plateaus stand below each chart.",
                 charts);
}

Document size_sweeps(const Subject& subject) {
  std::vector<Chart> charts;
  for (const Platform& platform : subject.platforms) {
    for (const Merit unit : units_of_work) {
      const auto footprint = [unit](const Figure& figure) {
        const bool is_shown = figure.unit == unit && !bench::probes_caches(figure.about().probe);
        return is_shown ? static_cast<double>(figure.about().footprint_bytes.value_or(0)) : 0;
      };
      LineChart chart{platform.name, "Bytes that a run touches", unit_of(unit).name,
                      Scale::Kind::bytes};
      chart.lines = lines_along(platform, results::size_axis, least_sizes, footprint);
      chart.marks = cache_marks(platform.figures.begin()->second);
      if (!chart.lines.empty()) charts.push_back(render::draw(chart));
    }
  }
  return section("Speed against size",
                 "Dashed lines mark the caches. Error bars give the median's 95% interval, or the "
                 "range over several devices or runs.",
                 charts);
}

Document thread_scaling(const Subject& subject) {
  std::vector<Chart> charts;
  for (const Platform& platform : subject.platforms) {
    for (const Merit unit : units_of_work) {
      LineChart chart{platform.name, "Threads", unit_of(unit).name};
      chart.lines = lines_along(platform, results::threads_axis, 2, [unit](const Figure& figure) {
        return figure.unit == unit ? figure.spec().threads.value_or(0) : 0;
      });
      if (chart.lines.empty()) continue;
      const double most = chart.lines.front().points.back().first;
      for (const auto& point : chart.lines.front().points) {
        if (chart.x_ticks.empty() || point.first - chart.x_ticks.back().value >= most / 16)
          chart.x_ticks.push_back({point.first, fmt::format("{:g}", point.first)});
      }
      charts.push_back(render::draw(chart));
    }
  }
  return section("Thread scaling", "Threads are spread over the cores, one to a core.", charts);
}

Document layouts_and_ranks(const Subject& subject) {
  std::vector<Chart> charts;
  for (const Platform& platform : subject.platforms) {
    for (const auto& [name, figures] : platform.sets_along(results::shape_axes)) {
      std::set<int> ranks;
      std::map<std::string, std::map<int, double>> by_layout;
      for (const Figure* figure : figures) {
        ranks.insert(figure->spec().rank.value_or(0));
        by_layout[figure->spec().layout][figure->spec().rank.value_or(0)] =
            value_of(*figure).middle;
      }
      render::HeatMap map{
          fmt::format("{}: {}, in {}", platform.name, name, unit_of(figures.front()->unit).name)};
      for (const int rank : ranks) map.columns.push_back(fmt::format("rank {}", rank));
      for (auto& row : by_layout)
        map.rows.emplace_back(row.first, mapped(ranks, [&](int rank) { return row.second[rank]; }));
      charts.push_back(render::draw(map));
    }
  }
  return section(
      "Rank and layout",
      "Darker is faster, within each map. A map whose title names no implementation shows "
      "the kernel's default one.",
      charts);
}

}  // namespace portbench::offers
