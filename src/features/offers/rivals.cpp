#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "portbench/base/text.hpp"
#include "portbench/base/units.hpp"
#include "portbench/offers/sections.hpp"

// Charts of cases that differ in one thing, on each platform.
namespace portbench::offers {
namespace {

using Names = std::vector<std::string>;
using Sets = std::map<std::string, std::vector<const Figure*>>;

using bench::ImplRole;

/// The implementations of one family's kernels, by role.
struct Cast {
  std::map<ImplRole, std::set<std::string>> by_role;

  /// The library's are blue, a floor is grey, and each baseline has a colour of its own.
  std::size_t style_of(const Figure& figure) const {
    constexpr std::array<std::size_t, 4> baseline_styles{4, 2, 3, 1};
    const bench::Description& about = figure.result().about;
    if (about.role == ImplRole::library) return about.is_default_impl ? 0 : 5;
    if (about.role != ImplRole::baseline) return 6;
    const std::set<std::string>& baselines = by_role.at(ImplRole::baseline);
    const auto place = std::distance(baselines.begin(), baselines.find(figure.spec().impl));
    return baseline_styles[place % baseline_styles.size()];
  }

  std::string note() const {
    static const std::map<ImplRole, const char*> titles{
        {ImplRole::library, "The code under test"},
        {ImplRole::baseline, "Baselines that do the same work"},
        {ImplRole::floor, "Baselines that do less work, and so only bound the speed"}};
    Names sentences;
    for (const auto& [role, impls] : by_role)
      sentences.push_back(fmt::format("{}: {}.", titles.at(role), fmt::join(impls, ", ")));
    return base::join(sentences, " ");
  }
};

/// A chart for each unit among the sets.
template <class MakeBar>
void add_charts(std::vector<Chart>& charts, const Platform& platform, const Sets& sets,
                const MakeBar& make_bar) {
  std::map<bench::Merit, BarChart> by_unit;
  for (const auto& [name, figures] : sets) {
    const bench::Merit unit = figures.front()->unit;
    BarChart& chart =
        by_unit.try_emplace(unit, BarChart{platform.name, results::unit_of(unit).name})
            .first->second;
    std::vector<const Figure*> ordered = figures;
    std::ranges::stable_partition(ordered, [](const Figure* figure) {
      return figure->result().about.is_default_impl && figure->spec().traits.empty();
    });
    std::vector<Bar>& bars = chart.groups.emplace_back(name, std::vector<Bar>()).second;
    for (const Figure* figure : ordered) bars.push_back(make_bar(*figure));
  }
  for (const auto& entry : by_unit)
    std::ranges::move(render::draw(entry.second), std::back_inserter(charts));
}

/// The figures of a family, in sets that differ only in their implementation. A set without a
/// baseline is left out if the charts of sizes, threads, shapes or traits show it already.
Sets contests_in(const Platform& platform, const std::string& family) {
  std::set<const Figure*> charted;
  for (const results::Axis axis :
       {results::size_axis, results::threads_axis, results::shape_axes, results::traits_axis}) {
    for (const auto& set : platform.sets_along(axis)) {
      if (axis != results::size_axis || set.second.size() >= least_sizes)
        charted.insert(set.second.begin(), set.second.end());
    }
  }
  Sets sets;
  for (const auto& entry : platform.figures) {
    const results::CaseResult& result = entry.second.result();
    if (result.about.role && result.about.family == family)
      sets[results::describe(result, results::impl_axis)].push_back(&entry.second);
  }
  std::erase_if(sets, [&](const auto& set) {
    const Figure& first = *set.second.front();
    const bool is_alone = set.second.size() == 1;
    if (is_alone && first.unit == bench::Merit::runs_per_second) return true;
    return set.first != first.spec().kernel &&
           std::ranges::all_of(set.second, [&](const Figure* figure) {
             return charted.contains(figure) &&
                    (is_alone || figure->result().about.role == ImplRole::library);
           });
  });
  return sets;
}

Document usable_fractions(const Subject& subject, const std::string& family) {
  Rows rows;
  for (const Platform& platform : subject.platforms) {
    for (const auto& [description, figure] : platform.figures) {
      const bench::Metrics& metrics = figure.example->result->metrics;
      if (figure.result().about.family != family || !metrics.contains("usable_fraction")) continue;
      rows.push_back({{platform.name + ": " + description},
                      {fmt::format("{:.1f}%", 100 * metrics.at("usable_fraction"))},
                      {metrics.contains("seconds_to_fail")
                           ? base::format_seconds(metrics.at("seconds_to_fail"))
                           : ""}});
    }
  }
  return render::table({"Filled until a request fails", "Usable", "Time to fail"}, rows);
}

}  // namespace

Document trait_costs(const Subject& subject) {
  std::vector<Chart> charts;
  for (const Platform& platform : subject.platforms) {
    add_charts(charts, platform, platform.sets_along(results::traits_axis),
               [](const Figure& figure) {
                 const Names& traits = figure.spec().traits;
                 return traits.empty() ? Bar{"none", 6, value_of(figure)}
                                       : Bar{base::join(traits, "+"), 0, value_of(figure)};
               });
  }
  return render::section(
      "Traits", "What each memory trait costs or buys, beside the same loop with none.", charts);
}

Document all_cases(const Subject& subject) {
  constexpr std::size_t most_cases = 40;
  std::vector<Chart> charts;
  for (const Platform& platform : subject.platforms) {
    Sets sets;
    for (const auto& [description, figure] : platform.figures) {
      if (sets.size() < most_cases) sets[description] = {&figure};
    }
    add_charts(charts, platform, sets, [&](const Figure& figure) {
      return Bar{marked(figure.spec().impl, figure), subject.style_of(platform), value_of(figure)};
    });
  }
  return render::section("Speed of each case", "A chart shows at most 40 cases.", charts);
}

std::vector<Document> families(const Subject& subject) {
  std::map<std::string, Cast> casts;
  Names in_order;  // of their headline cases
  for (const Platform& platform : subject.platforms) {
    for (const auto& entry : platform.figures) {
      const results::CaseResult& result = entry.second.result();
      if (result.about.role)
        casts[result.about.family].by_role[*result.about.role].insert(result.spec.impl);
    }
  }
  for (const std::string& description : subject.headlines) {
    for (const Platform& platform : subject.platforms) {
      const Figure* const figure = platform.find(description);
      if (figure != nullptr && !base::contains(in_order, figure->result().about.family))
        in_order.push_back(figure->result().about.family);
    }
  }
  std::vector<Document> sections;
  for (const std::string& family : in_order) {
    const Cast& cast = casts[family];
    std::vector<Chart> charts;
    for (const Platform& platform : subject.platforms) {
      add_charts(charts, platform, contests_in(platform, family), [&](const Figure& figure) {
        return Bar{marked(figure.spec().impl, figure), cast.style_of(figure), value_of(figure)};
      });
    }
    sections.push_back(
        render::section(family.empty() ? "Other kernels" : "The " + family + " family", cast.note(),
                        charts, {usable_fractions(subject, family)}));
  }
  return sections;
}

}  // namespace portbench::offers
