#include "portbench/run/case_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "portbench/base/text.hpp"
#include "portbench/base/units.hpp"
#include "portbench/bench/axis.hpp"
#include "portbench/results/titles.hpp"
#include "portbench/run/axes.hpp"
#include "portbench/run/findings.hpp"
#include "portbench/run/machine_summary.hpp"

namespace portbench::run {
namespace {

using results::CaseResult;
using results::Status;
using Cases = std::vector<const CaseResult*>;

std::string percent_text(const std::optional<double>& share) {
  return share ? fmt::format("{:.1f}%", 100 * *share) : "";
}

render::Tone tone_of(Status status) {
  if (status == Status::passed) return render::Tone::good;
  return status == Status::wrong || status == Status::error ? render::Tone::bad
                                                            : render::Tone::faint;
}

/// Numbers the different warnings, as footnotes.
class Footnotes {
 public:
  std::string marks(const CaseResult& result) {
    std::vector<std::string> numbers;
    for (const results::Warning& warning : result.warnings) {
      if (warning.code == "injected_fault") continue;  // the facts above the table say so
      if (warning.code == "fits_in_cache" && !result.cache_level.empty()) continue;
      const auto [entry, added] =
          numbers_.emplace(warning.code + ": " + warning.message, numbers_.size() + 1);
      if (added) notes.push_back({fmt::format("({}) {}", entry->second, entry->first)});
      numbers.push_back(std::to_string(entry->second));
    }
    return numbers.empty() ? "" : fmt::format(" ({})", base::join(numbers, ","));
  }

  std::vector<render::Note> notes;

 private:
  std::map<std::string, std::size_t> numbers_;
};

/// These metrics are what their cases are run for, so they do not wait for `--verbose`.
bool is_main_metric(const std::string& name) {
  return name == "usable_fraction" || name == "watts" || name == "gb_per_second_per_watt";
}

std::string remark_of(const CaseResult& result, bool is_verbose) {
  std::vector<std::string> parts;
  if (!result.reason.empty()) parts.push_back(result.reason);
  for (const auto& [name, value] : result.metrics) {
    if (is_verbose || is_main_metric(name))
      parts.push_back(fmt::format("{} {:.{}g}", name, value, value == std::floor(value) ? 17 : 4));
  }
  return base::join(parts, ", ");
}

/// A case's figure of merit, as the table shows it. A kernel that counts only runs has none.
struct Merit {
  double value = 0;
  std::string unit;
};

Merit merit_of(const CaseResult& result) {
  if (!result.seconds || result.seconds->median <= 0) return {};
  static const base::Unit load = base::unit_named("ns/load");
  if (const auto latency = result.latency_seconds()) return {load.of(*latency), load.name};
  if (result.merit() == bench::Merit::runs_per_second) return {};
  const base::Unit& unit = results::unit_of(result.merit());
  return {unit.of(results::work_of(result) / result.seconds->median), unit.name};
}

/// A bar for each case in a sweep of three sizes or more. A kernel's sweeps on one back end share
/// their scale.
std::vector<std::string> bars_of(const Cases& cases) {
  constexpr double full_cells = 16;
  const auto sweep_of = [](const CaseResult* each) {
    return bench::axes_key(bench::without_axis(each->spec, "size"));
  };
  const auto scale_of = [](const CaseResult* each) {
    return std::tuple(each->spec.kernel, each->spec.backend, merit_of(*each).unit);
  };
  std::map<std::string, std::set<std::string>> sizes;
  std::map<decltype(scale_of(nullptr)), double> highest;
  for (const CaseResult* each : cases) {
    sizes[sweep_of(each)].insert(each->spec.size);
    highest[scale_of(each)] = std::max(highest[scale_of(each)], merit_of(*each).value);
  }
  std::vector<std::string> bars;
  for (const CaseResult* each : cases) {
    std::string& bar = bars.emplace_back();
    const double value = merit_of(*each).value;
    if (sizes[sweep_of(each)].size() < 3 || !(value > 0) || !std::isfinite(value)) continue;
    const long halves = std::max(std::lround(2 * full_cells * value / highest[scale_of(each)]), 1L);
    for (long cell = 0; cell < halves / 2; ++cell) bar += "█";
    if (halves % 2 == 1) bar += "▌";
  }
  return bars;
}

std::vector<render::Note> versus_notes(const results::Result& result) {
  const auto first =
      std::ranges::find_if(result.cases, [](const auto& each) { return each.vs.has_value(); });
  if (first == result.cases.end()) return {};
  const bool is_scaled = std::ranges::any_of(
      result.cases, [](const CaseResult& each) { return each.vs && each.vs->work_ratio != 1; });
  return {
      {fmt::format("Each ratio is a case's time over that of the first value of {}{}, with its 95% "
                   "interval. Above 1 is slower.",
                   first->vs.value_or(results::Versus{}).axis,
                   is_scaled ? ", scaled to the same amount of work" : "")}};
}

/// The cases with the same `key`, in the order in which the keys first appear.
template <class Key>
std::vector<Cases> grouped(const Cases& cases, const Key& key) {
  std::vector<Cases> groups;
  std::map<std::string, std::size_t> places;
  for (const CaseResult* each : cases) {
    const auto [place, is_new] = places.try_emplace(key(*each), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(each);
  }
  return groups;
}

/// One table for cases of a family. If its columns do not fit the page, one for each kernel,
/// unless each of those would have a single row.
std::vector<render::Document> family_tables(const results::Result& result, const Cases& cases,
                                            const std::vector<std::optional<double>>& ratios,
                                            Footnotes& footnotes, bool is_verbose) {
  std::set<std::string> units;
  for (const CaseResult* each : cases) units.insert(merit_of(*each).unit);
  units.erase("");
  const bool has_one_unit = units.size() == 1;
  render::Document table{.columns = {{"time", true},
                                     {"spread", true},
                                     {has_one_unit ? *units.begin() : "speed", true},
                                     {""},
                                     {""},
                                     {"peak", true},
                                     {"level"},
                                     {"vs best", true},
                                     {"time vs first"},
                                     {"verdict"}}};
  const std::vector<std::string> bars = bars_of(cases);
  std::vector<const bench::Case*> specs;
  std::vector<std::string> ranks;
  for (const CaseResult* each : cases) {
    const std::optional<double>& ratio = ratios[each - result.cases.data()];
    const auto& seconds = each->seconds;
    const Merit merit = merit_of(*each);
    table.rows.push_back(
        {.cells = {{seconds ? base::format_seconds(seconds->median) : ""},
                   {seconds && seconds->high > seconds->low ? percent_text(seconds->spread()) : ""},
                   {merit.unit.empty() ? "" : base::number_text(merit.value)},
                   {has_one_unit ? "" : merit.unit},
                   {bars[specs.size()]},
                   {percent_text(each->fraction_of_peak)},
                   {each->cache_level},
                   {ratio ? fmt::format("{:.3f}x", *ratio) : ""},
                   {versus_text(*each)},
                   {results::name_of(each->status) + footnotes.marks(*each),
                    tone_of(each->status)}},
         .remark = remark_of(*each, is_verbose)});
    specs.push_back(&each->spec);
    const std::string host = result.nodes.size() > 1 ? " on " + each->host : "";
    ranks.push_back(each->mpi_rank ? std::to_string(*each->mpi_rank) + host : "");
  }
  render::drop_empty_columns(table);
  const bool fits = add_axes(table, specs, ranks);
  const std::vector<Cases> kernels =
      grouped(cases, [](const CaseResult& each) { return each.spec.kernel; });
  if (fits || kernels.size() == 1 || kernels.size() == cases.size()) return {std::move(table)};
  std::vector<render::Document> tables;
  tables.reserve(kernels.size());
  for (const Cases& kernel : kernels)
    tables.push_back(
        std::move(family_tables(result, kernel, ratios, footnotes, is_verbose).front()));
  return tables;
}

/// A line for each sweep.
std::vector<render::Note> plateau_notes(const results::Result& result) {
  std::vector<render::Note> notes;
  std::string sweep;
  for (const results::Plateau& plateau : results::plateaus_of(result.cases)) {
    const CaseResult& typical = *plateau.typical;
    const bench::Case& spec = typical.spec;
    std::string name =
        fmt::format("Plateaus of {} on {}", spec.kernel,
                    spec.device ? fmt::format("GPU {}", *spec.device) : spec.backend);
    if (spec.threads > 1) name += fmt::format(" with {} threads", *spec.threads);
    if (typical.mpi_rank) name += fmt::format(", rank {}", *typical.mpi_rank);
    const bool is_new = std::exchange(sweep, name) != name;
    if (is_new) notes.push_back({name + ":"});
    notes.back().text +=
        fmt::format("{} {} {}", is_new ? "" : ";", plateau.level, plateau_text(plateau));
  }
  for (render::Note& note : notes) note.text += ".";
  return notes;
}

}  // namespace

std::string versus_text(const CaseResult& result) {
  if (!result.vs || !result.seconds) return {};
  const results::Versus vs = result.vs->for_equal_work();
  if (bench::axis_value(result.spec, vs.axis) == vs.first) return "first";
  if (result.seconds->sample_count() < results::least_samples_to_compare)
    return fmt::format("{:.2f}x (too few samples)", vs.ratio);
  const int digits = vs.high - vs.low < 0.02 || vs.ratio < 0.1 ? 3 : 2;
  const std::string interval = fmt::format("({0:.{2}f} to {1:.{2}f})", vs.low, vs.high, digits);
  return vs.shows_difference() ? fmt::format("{:.{}f}x {}", vs.ratio, digits, interval)
                               : "no difference " + interval;
}

std::string plateau_text(const results::Plateau& plateau) {
  const CaseResult& typical = *plateau.typical;
  const std::optional<double> latency = typical.latency_seconds();
  const std::string last = base::format_bytes(plateau.to_bytes);
  return fmt::format("{} ({})",
                     latency
                         ? base::format_seconds(*latency)
                         : base::quantity_text(typical.bytes_per_second().value_or(0),
                                               results::unit_of(bench::Merit::bytes_per_second)),
                     plateau.from_bytes == plateau.to_bytes
                         ? last
                         : base::format_bytes(plateau.from_bytes) + " to " + last);
}

std::string verdict_counts(const results::Result& result) {
  std::map<Status, std::size_t> counts;
  for (const CaseResult& each : result.cases) ++counts[each.status];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts)
    parts.push_back(fmt::format("{} {}", count, results::name_of(status)));
  return (parts.empty() ? "No cases" : base::join(parts, ", ")) + ".";
}

render::Document case_table(const results::Result& result, bool is_verbose) {
  Cases all;
  all.reserve(result.cases.size());
  for (const CaseResult& each : result.cases) all.push_back(&each);
  render::Document document{.facts = result_facts(result)};
  const auto ratios = results::ratios_to_best_other(result.cases);
  Footnotes footnotes;
  for (const Cases& cases :
       grouped(all, [](const CaseResult& each) { return each.about.family; })) {
    const std::string& family = cases.front()->about.family;
    for (render::Document& table : family_tables(result, cases, ratios, footnotes, is_verbose)) {
      if (!family.empty())
        table.heading =
            fmt::format("{} family{}{}", family, table.heading.empty() ? "" : ": ", table.heading);
      document.parts.push_back(std::move(table));
    }
  }
  document.notes = std::move(footnotes.notes);
  if (result.run.tool == "STREAM" || result.run.tool == "BabelStream")
    document.notes.push_back(
        {"These speeds come from the average times. The tool's own rates come from the best "
         "times."});
  std::ranges::move(versus_notes(result), std::back_inserter(document.notes));
  std::ranges::move(plateau_notes(result), std::back_inserter(document.notes));
  document.notes.push_back({verdict_counts(result) +
                            (result.complete ? "" : " The run is incomplete.") +
                            (result.complete || result.run.is_together() || !result.run.tool.empty()
                                 ? ""
                                 : " --resume finishes it.")});
  return {.parts = {std::move(document), {.heading = "Findings", .points = findings_of(result)}}};
}

judge::Judgement judgement_of(const results::Result& result, judge::State unchecked) {
  using judge::State;
  // In the order of Status.
  const std::array states{State::passed, State::wrong, State::could_not_run, State::not_asked,
                          unchecked};
  judge::Judgement judgement{.policy = {.allow_missing = true}};
  for (const CaseResult& each : result.cases) {
    const bench::Case& spec = each.spec;
    judgement.entries.push_back(
        {spec.kernel.empty() ? spec.id.substr(0, spec.id.find('/')) : spec.kernel,
         spec.id + (spec.device ? fmt::format(" on GPU {}", *spec.device) : ""),
         states[static_cast<std::size_t>(each.status)], results::name_of(each.status), each.reason,
         each.repeat, each.seconds ? each.seconds->median : 0.0});
  }
  return judgement;
}

}  // namespace portbench::run
