#include "portbench/gate/bisection_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "portbench/render/junit.hpp"
#include "portbench/results/codec.hpp"

namespace portbench::gate {
namespace {

using Ending = BisectionReport::Status;

std::string short_id(const BisectionReport& report, std::size_t place) {
  return report.commits[place].substr(0, 12);
}

std::string conclusion_of(const BisectionReport& report) {
  const auto [first, last] = report.bisection.range;
  if (report.status == Ending::named)
    return fmt::format("The slowdown came with {} ({}).", report.commits[last],
                       report.culprit_subject);
  if (report.status == Ending::no_slowdown)
    return fmt::format("No slowdown: {} is not slower than {}.", short_id(report, last),
                       short_id(report, first));
  if (report.bisection.finding.verdict != compare::Verdict::slower)
    return fmt::format("Unsettled: a slowdown from {} to {} is neither shown nor ruled out.",
                       short_id(report, first), short_id(report, last));
  return fmt::format("Unsettled: the slowdown lies in {}..{}, which is {} commit{}.",
                     short_id(report, first), short_id(report, last), last - first,
                     last - first == 1 ? "" : "s");
}

std::vector<std::string> all_notes(const BisectionReport& report) {
  std::vector<std::string> notes = report.notes;
  for (const auto& [first, last] : report.bisection.other_slowdowns)
    notes.push_back(fmt::format("Another, smaller slowdown lies in {}..{}.",
                                short_id(report, first), short_id(report, last)));
  return notes;
}

}  // namespace

render::Document bisection_table(const BisectionReport& report) {
  const compare::Finding& finding = report.bisection.finding;
  render::Document document{
      .facts = {{"Good", report.commits.front()}, {"Bad", report.commits.back()}},
      .heading = conclusion_of(report),
      .columns = {{"from"}, {"to"}, {"new/base", true}, {"interval", true}, {"case"}}};
  if (const auto& ratio = finding.ratio) {
    document.rows.push_back({{{short_id(report, report.bisection.range.first)},
                              {short_id(report, report.bisection.range.second)},
                              {fmt::format("{:.3f}", ratio->value)},
                              {fmt::format("{:.3f} to {:.3f}", ratio->low, ratio->high)},
                              {finding.id}},
                             "",
                             finding.reason});
  }
  for (const auto& [place, reason] : report.bisection.left_out)
    document.notes.push_back(
        {fmt::format("{} was left out: {}.", short_id(report, place), reason)});
  for (const std::string& note : all_notes(report)) document.notes.push_back({note});
  return document;
}

std::string bisection_json(const BisectionReport& report) {
  using base::Json;
  constexpr std::array statuses{"no_slowdown", "named", "unsettled"};
  const Bisection& bisection = report.bisection;
  const auto [first, last] = bisection.range;
  const auto& ratio = bisection.finding.ratio;
  std::vector<std::string> suspects;
  for (std::size_t place = first + 1;
       place <= last && bisection.finding.verdict == compare::Verdict::slower; ++place)
    suspects.push_back(report.commits[place]);
  Json left_out = Json::array();
  for (const auto& [place, reason] : bisection.left_out)
    left_out.push_back({{"commit", report.commits[place]}, {"reason", reason}});
  return base::to_text(
             {{"status", statuses[static_cast<std::size_t>(report.status)]},
              {"culprit", report.status == Ending::named ? Json(report.commits[last]) : Json()},
              {"id", base::or_null(bisection.finding.id)},
              {"ratio", ratio ? Json(ratio->value) : Json()},
              {"low", ratio ? Json(ratio->low) : Json()},
              {"high", ratio ? Json(ratio->high) : Json()},
              {"last_good", report.commits[first]},
              {"first_bad", report.commits[last]},
              {"suspects", suspects},
              {"left_out", left_out},
              {"notes", all_notes(report)}},
             2) +
         "\n";
}

std::string bisection_junit(const BisectionReport& report) {
  using State = render::TestCase::State;
  constexpr std::array states{State::passed, State::failure, State::error};
  return render::to_junit(
      std::vector<render::TestCase>{{.group = "bisect",
                                     .name = report.bisection.finding.id,
                                     .state = states[static_cast<std::size_t>(report.status)],
                                     .message = conclusion_of(report)}});
}

}  // namespace portbench::gate
