#pragma once

#include "portbench/offers/likeness.hpp"
#include "portbench/offers/page.hpp"
#include "portbench/offers/standings.hpp"
#include "portbench/render/charts.hpp"

// The parts of the page. One that the results have nothing for is empty.
namespace portbench::offers {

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

/// In GB/s, GFLOP/s, M items/s or runs/s.
inline double shown(double rate, results::Unit unit) {
  if (unit == results::Unit::runs_per_second) return rate;
  return rate / (unit == results::Unit::items_per_second ? 1e6 : 1e9);
}

inline std::string unit_text(results::Unit unit) {
  if (unit == results::Unit::runs_per_second) return "runs/s";
  if (unit == results::Unit::flops_per_second) return "GFLOP/s";
  return unit == results::Unit::bytes_per_second ? "GB/s" : "M items/s";
}

inline render::Value value_of(const Figure& figure) {
  return {shown(figure.rate, figure.unit), shown(figure.low, figure.unit),
          shown(figure.high, figure.unit)};
}

/// A label in a chart, with a mark if portbench did not check the figure.
inline std::string marked(const std::string& label, const Figure& figure) {
  return figure.unchecked == nullptr ? label : label + " (unchecked)";
}

// answer.cpp
render::Html answer(const Subject& subject);

// headlines.cpp
render::Html headline_table(const Subject& subject, std::vector<const Platform*> columns);

// versus.cpp
render::Html versus_ratios(const Subject& subject);

// burn_in.cpp
/// The findings of all health checks, the gravest first. Each device is named with its host. A
/// file that was not read may have held one more check, and counts as not checked.
std::vector<results::HealthFinding> health_of(const imports::Fleet& fleet);
render::Html health_checks(const Subject& subject);

// rooflines.cpp
render::Html rooflines(const Subject& subject);

// caches.cpp
render::Html cache_sweeps(const Subject& subject);
/// All the caches of each level that the threads of this figure reach.
std::vector<render::Scale::Tick> cache_marks(const Figure& figure);

// sweeps.cpp
render::Html size_sweeps(const Subject& subject);
render::Html thread_scaling(const Subject& subject);
render::Html layouts_and_ranks(const Subject& subject);

// rivals.cpp
render::Html trait_costs(const Subject& subject);
render::Html families(const Subject& subject);
/// A bar for each case, for a page that has no other chart.
render::Html all_cases(const Subject& subject);

// purchase.cpp
render::Html fleet_spread(const Subject& subject);
render::Html portability(const Subject& subject);
render::Html value_for_money(const Subject& subject, const Prices& prices);

// conditions.cpp
render::Html conditions(const Subject& subject);

}  // namespace portbench::offers
