#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "portbench/base/text.hpp"
#include "portbench/offers/sections.hpp"

namespace portbench::offers {
namespace {

using bench::Merit;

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

Document size_sweeps(const Subject& subject) {
  std::vector<Chart> charts;
  for (const Platform& platform : subject.platforms) {
    for (const Merit unit : units_of_work) {
      const std::vector<Line> lines =
          lines_along(platform, results::size_axis, least_sizes, [unit](const Figure& figure) {
            const std::int64_t footprint = figure.result().about.footprint_bytes.value_or(0);
            const bool is_shown =
                figure.unit == unit && !bench::probes_caches(figure.result().about.probe);
            return is_shown ? static_cast<double>(footprint) : 0;
          });
      if (!lines.empty())
        charts.push_back(render::draw(
            LineChart{platform.name, "Bytes that a run touches", results::unit_of(unit).name,
                      Scale::Kind::bytes, lines, cache_marks(platform.figures.begin()->second)}));
    }
  }
  return render::section(
      "Speed against size",
      "Dashed lines mark the caches. Error bars give the median's 95% interval, or the "
      "range over several devices or runs.",
      charts);
}

Document thread_scaling(const Subject& subject) {
  std::vector<Chart> charts;
  for (const Platform& platform : subject.platforms) {
    for (const Merit unit : units_of_work) {
      LineChart chart{platform.name, "Threads", results::unit_of(unit).name};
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
  return render::section("Thread scaling", "Threads are spread over the cores, one to a core.",
                         charts);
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
      render::HeatMap map{fmt::format("{}: {}, in {}", platform.name, name,
                                      results::unit_of(figures.front()->unit).name)};
      for (const int rank : ranks) map.columns.push_back(fmt::format("rank {}", rank));
      for (auto& [layout, values] : by_layout) {
        map.rows.emplace_back(layout, std::vector<double>());
        for (const int rank : ranks) map.rows.back().second.push_back(values[rank]);
      }
      charts.push_back(render::draw(map));
    }
  }
  return render::section(
      "Rank and layout",
      "Darker is faster, within each map. A map whose title names no implementation shows "
      "the kernel's default one.",
      charts);
}

}  // namespace portbench::offers
