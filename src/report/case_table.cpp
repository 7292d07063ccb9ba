#include "portbench/report/case_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "portbench/bench/text.hpp"
#include "portbench/report/axes.hpp"
#include "portbench/report/machine_summary.hpp"

namespace portbench::report {
namespace {

using results::CaseResult;
using results::Status;

std::string rate_text(const std::optional<double>& per_second, double unit) {
  if (!per_second) return {};
  const double rate = *per_second / unit;
  return fmt::format("{:.{}f}", rate, rate < 9.995 ? 2 : (rate < 99.95 ? 1 : 0));
}

std::string percent_text(const std::optional<double>& share) {
  return share ? fmt::format("{:.1f}%", 100 * *share) : "";
}

Tone tone_of(Status status) {
  if (status == Status::passed) return Tone::good;
  return status == Status::wrong || status == Status::error ? Tone::bad : Tone::faint;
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
    return numbers.empty() ? "" : fmt::format(" ({})", bench::join(numbers, ","));
  }

  std::vector<Note> notes;

 private:
  std::map<std::string, std::size_t> numbers_;
};

std::string remark_of(const CaseResult& result) {
  std::vector<std::string> parts;
  if (!result.reason.empty()) parts.push_back(result.reason);
  for (const auto& [name, value] : result.metrics) {
    parts.push_back(fmt::format("{} {:.{}g}", name, value, value == std::floor(value) ? 17 : 4));
  }
  return bench::join(parts, ", ");
}

/// A line for each sweep.
std::vector<Note> plateau_notes(const results::Result& result) {
  std::vector<Note> notes;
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
  for (Note& note : notes) note.text += ".";
  return notes;
}

}  // namespace

std::string plateau_text(const results::Plateau& plateau) {
  const CaseResult& typical = *plateau.typical;
  const std::optional<double> latency = typical.latency_seconds();
  const std::string last = bench::format_bytes(plateau.to_bytes);
  return fmt::format("{} ({})",
                     latency ? bench::format_seconds(*latency)
                             : rate_text(typical.bytes_per_second(), 1e9) + " GB/s",
                     plateau.from_bytes == plateau.to_bytes
                         ? last
                         : bench::format_bytes(plateau.from_bytes) + " to " + last);
}

std::string verdict_counts(const results::Result& result) {
  std::map<Status, std::size_t> counts;
  for (const CaseResult& each : result.cases) ++counts[each.status];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts)
    parts.push_back(fmt::format("{} {}", count, results::name_of(status)));
  return (parts.empty() ? "No cases" : bench::join(parts, ", ")) + ".";
}

Document case_table(const results::Result& result) {
  Document document{.facts = result_facts(result)};
  document.columns = {{"time", true},    {"spread", true},    {"GB/s", true},    {"peak", true},
                      {"GFLOP/s", true}, {"M items/s", true}, {"latency", true}, {"level"},
                      {"vs best", true}, {"verdict"}};

  const auto ratios = results::ratios_to_best_other(result.cases);
  Footnotes footnotes;
  std::vector<const bench::Case*> specs;
  std::vector<std::string> ranks;
  for (const CaseResult& each : result.cases) {
    const std::optional<double>& ratio = ratios[specs.size()];
    const auto& seconds = each.seconds;
    document.rows.push_back(
        {.cells = {{seconds ? bench::format_seconds(seconds->median) : ""},
                   {seconds && seconds->high > seconds->low ? percent_text(seconds->spread()) : ""},
                   {rate_text(each.bytes_per_second(), 1e9)},
                   {percent_text(each.fraction_of_peak)},
                   {each.merit() == bench::Merit::flops_per_second
                        ? rate_text(each.flops_per_second(), 1e9)
                        : ""},
                   {each.merit() == bench::Merit::items_per_second && !each.latency_seconds()
                        ? rate_text(each.items_per_second(), 1e6)
                        : ""},
                   {each.latency_seconds() ? bench::format_seconds(*each.latency_seconds()) : ""},
                   {each.cache_level},
                   {ratio ? fmt::format("{:.3f}x", *ratio) : ""},
                   {results::name_of(each.status) + footnotes.marks(each), tone_of(each.status)}},
         .remark = remark_of(each)});
    specs.push_back(&each.spec);
    const std::string host = result.nodes.size() > 1 ? " on " + each.host : "";
    ranks.push_back(each.mpi_rank ? std::to_string(*each.mpi_rank) + host : "");
  }
  drop_empty_columns(document);
  add_axes(document, specs, ranks);
  document.notes = std::move(footnotes.notes);
  std::ranges::move(plateau_notes(result), std::back_inserter(document.notes));
  document.notes.push_back({verdict_counts(result) +
                            (result.complete ? "" : " The run is incomplete.") +
                            (result.complete || result.run.is_together() || !result.run.tool.empty()
                                 ? ""
                                 : " --resume finishes it.")});
  return document;
}

}  // namespace portbench::report
