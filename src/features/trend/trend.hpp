#pragma once

#include "portbench/judge/judgement.hpp"
#include "portbench/trend/history.hpp"
#include "portbench/trend/slowdowns.hpp"

namespace portbench::trend {

struct Trend {
  Series series;     ///< without the points that failed
  std::string name;  ///< its id, with as much of its host and device as tells it from the others
  std::vector<ChangePoint> changes;
  std::optional<Slowdown> slowdown;  ///< in the series' own values
  judge::Entry entry;

  /// "slower", "faster", or "changed" if its direction is not known.
  const char* word_for(const ChangePoint& change) const;
  /// That in which a reader wants this value.
  base::Unit unit_for(double value) const;
  /// "slower at c09: 1.00 ms to 1.50 ms (+50.0%), on 2026-03-09".
  std::string text_of(const ChangePoint& change) const;
  /// "node07 GPU 2".
  std::string place() const;
};

struct Trends {
  std::vector<Trend> all;  ///< worst first
  double threshold;
  judge::Judgement judgement;
  std::vector<std::string> notes;
};

/// Judges each series by its last `recent` runs. The trends point into `history`. Throws UsageError
/// if the exit code depends on a direction that is not known.
Trends find_trends(const History& history, double threshold, std::size_t recent,
                   judge::Policy policy);

render::Document trend_table(const Trends& trends);
/// With a chart for each series.
render::Document trend_page(const Trends& trends);
base::Json trend_json(const Trends& trends);

}  // namespace portbench::trend
