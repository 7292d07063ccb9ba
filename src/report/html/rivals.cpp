#include <fmt/format.h>

#include <algorithm>

#include "portbench/bench/text.hpp"
#include "portbench/report/html/sections.hpp"

// Charts of cases that differ in one thing, on each platform.
namespace portbench::report::html {
namespace {

using analysis::Figure;
using analysis::Platform;
using Names = std::vector<std::string>;
using Sets = std::map<std::string, std::vector<const Figure*>>;

const Names allocator_kernels{"alloc", "free", "churn", "survivors", "exhaust", "temporaries"};
const Names vector_kernels{"push_back", "insert", "assign", "search", "sync", "append"};

/// Ours are blue, the bare loop is orange, and the rest have a colour each.
std::size_t style_of(const std::string& impl) {
  static const std::map<std::string, std::size_t> styles{
      {"tuned", 0}, {"indexed", 5}, {"static", 5}, {"team", 5},
      {"lane", 5},  {"raw", 4},     {"cub", 2},    {"kokkos", 3}};
  return styles.contains(impl) ? styles.at(impl) : 6;
}

/// A chart for each unit among the sets.
template <class MakeBar>
void add_charts(std::vector<Html>& charts, const Platform& platform, const Sets& sets,
                const MakeBar& make_bar) {
  std::map<analysis::Unit, BarChart> by_unit;
  for (const auto& [name, figures] : sets) {
    const analysis::Unit unit = figures.front()->unit;
    BarChart& chart =
        by_unit.try_emplace(unit, BarChart{platform.name, unit_text(unit)}).first->second;
    std::vector<Bar>& bars = chart.groups.emplace_back(name, std::vector<Bar>()).second;
    for (const Figure* figure : figures) bars.push_back(make_bar(*figure));
    std::ranges::stable_partition(
        bars, [](const Bar& bar) { return bar.name == "tuned" || bar.name == "none"; });
  }
  for (const auto& entry : by_unit)
    std::ranges::move(draw(entry.second), std::back_inserter(charts));
}

Bar impl_bar(const Figure& figure) {
  return {figure.spec().impl, style_of(figure.spec().impl), value_of(figure)};
}

/// Lone cases too.
Html family_charts(const Subject& subject, const Names& kernels) {
  std::vector<Html> charts;
  for (const Platform& platform : subject.platforms) {
    Sets sets;
    for (const auto& [description, figure] : platform.figures) {
      if (bench::contains(kernels, figure.spec().kernel) &&
          figure.unit != analysis::Unit::runs_per_second)
        sets[analysis::describe(figure.spec(), analysis::impl_axis)].push_back(&figure);
    }
    add_charts(charts, platform, sets, impl_bar);
  }
  return gallery(charts);
}

Html usable_fractions(const Subject& subject) {
  std::vector<std::vector<Html>> rows;
  for (const Platform& platform : subject.platforms) {
    for (const auto& [description, figure] : platform.figures) {
      const bench::Metrics& metrics = figure.example->result->metrics;
      if (!metrics.contains("usable_fraction")) continue;
      rows.push_back({text(platform.name + ": " + description),
                      text(fmt::format("{:.1f}%", 100 * metrics.at("usable_fraction"))),
                      text(metrics.contains("seconds_to_fail")
                               ? bench::format_seconds(metrics.at("seconds_to_fail"))
                               : "")});
    }
  }
  return rows.empty() ? Html{}
                      : table({"Filled until a request fails", "Usable", "Time to fail"}, rows);
}

}  // namespace

Html trait_costs(const Subject& subject) {
  std::vector<Html> charts;
  for (const Platform& platform : subject.platforms) {
    add_charts(charts, platform, platform.sets_along(analysis::traits_axis),
               [](const Figure& figure) {
                 const Names& traits = figure.spec().traits;
                 return traits.empty() ? Bar{"none", 6, value_of(figure)}
                                       : Bar{bench::join(traits, "+"), 0, value_of(figure)};
               });
  }
  return section("Traits", "What each memory trait costs or buys, beside the same loop with none.",
                 gallery(charts));
}

Html implementations(const Subject& subject) {
  std::vector<Html> charts;
  for (const Platform& platform : subject.platforms) {
    Sets sets = platform.sets_along(analysis::impl_axis);
    const Sets shapes = platform.sets_along(analysis::shape_axes);
    std::erase_if(sets, [&](const auto& set) {
      const bench::Case& spec = set.second.front()->spec();
      const bool is_in_heat_map =
          shapes.contains(analysis::describe(spec, analysis::shape_axes)) &&
          std::ranges::all_of(set.second, [](const Figure* figure) {
            return figure->spec().impl == "tuned" || figure->spec().impl == "indexed";
          });
      return bench::contains(allocator_kernels, spec.kernel) ||
             bench::contains(vector_kernels, spec.kernel) ||
             (is_in_heat_map && set.first != spec.kernel);
    });
    add_charts(charts, platform, sets, impl_bar);
  }
  return section("Implementations",
                 "The library's own operation is tuned, and raw is the obvious loop on pointers.",
                 gallery(charts));
}

Html allocators(const Subject& subject) {
  return section(
      "Allocators",
      "Our pool is tuned. The raw bump pointer never frees, so it is a floor and no rival.",
      family_charts(subject, allocator_kernels) + usable_fractions(subject));
}

Html vectors(const Subject& subject) {
  return section("The vector",
                 "Our host-and-device vector is tuned, beside std::vector and other ways to append "
                 "in a kernel.",
                 family_charts(subject, vector_kernels));
}

}  // namespace portbench::report::html
