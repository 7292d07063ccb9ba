#pragma once

#include "portbench/judge/judgement.hpp"
#include "portbench/offers/likeness.hpp"
#include "portbench/offers/page.hpp"
#include "portbench/offers/standings.hpp"
#include "portbench/render/charts.hpp"

// The parts of the page. One that the results have nothing for is empty.
namespace portbench::offers {

using render::Bar;
using render::BarChart;
using render::Chart;
using render::Document;
using render::Line;
using render::LineChart;
using render::Scale;
using render::Value;
using Rows = std::vector<std::vector<render::Cell>>;

struct Subject {
  const imports::Fleet& fleet;
  Weights weights;
  std::vector<Platform> platforms = platforms_of(fleet);
  std::vector<std::string> headlines = headline_cases(platforms);

  /// A platform looks the same in every chart.
  std::size_t style_of(const Platform& platform) const { return &platform - platforms.data(); }
};

/// A sweep of sizes gets a line once it has this many.
inline constexpr std::size_t least_sizes = 3;

inline double shown(double rate, bench::Merit merit) { return results::unit_of(merit).of(rate); }

inline Value value_of(const Figure& figure) {
  return {shown(figure.rate, figure.unit), shown(figure.low, figure.unit),
          shown(figure.high, figure.unit)};
}

/// A label in a chart, with a mark if portbench did not check the figure.
inline std::string marked(const std::string& label, const Figure& figure) {
  return figure.unchecked == nullptr ? label : label + " (unchecked)";
}

// answer.cpp
Document answer(const Subject& subject);

// headlines.cpp
Document headline_table(const Subject& subject, std::vector<const Platform*> columns);

// versus.cpp
Document versus_ratios(const Subject& subject);

// burn_in.cpp
/// The findings of all health checks, the gravest first. Each device is named with its host. A
/// file that was not read may have held one more check, and counts as not checked.
judge::Judgement health_of(const imports::Fleet& fleet);
Document health_checks(const Subject& subject);
Document burn_in(const Subject& subject);

// rooflines.cpp
Document rooflines(const Subject& subject);

// caches.cpp
Document cache_sweeps(const Subject& subject);
/// All the caches of each level that the threads of this figure reach.
std::vector<Scale::Tick> cache_marks(const Figure& figure);

// sweeps.cpp
Document size_sweeps(const Subject& subject);
Document thread_scaling(const Subject& subject);
Document layouts_and_ranks(const Subject& subject);

// rivals.cpp
Document trait_costs(const Subject& subject);
std::vector<Document> families(const Subject& subject);
/// A bar for each case, for a page that has no other chart.
Document all_cases(const Subject& subject);

// purchase.cpp
Document fleet_spread(const Subject& subject);
Document portability(const Subject& subject);
Document value_for_money(const Subject& subject, const Prices& prices);

// conditions.cpp
Document conditions(const Subject& subject);

}  // namespace portbench::offers
