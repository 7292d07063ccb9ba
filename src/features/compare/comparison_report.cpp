#include "portbench/compare/comparison_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "portbench/base/text.hpp"
#include "portbench/render/junit.hpp"
#include "portbench/results/codec.hpp"

namespace portbench::compare {
namespace {

using base::Json;

/// GitHub takes comments of up to 65,536 characters.
constexpr std::size_t most_brief_rows = 200;
constexpr std::size_t most_brief_rows_with_same = 30;

bool passes(const Comparison& comparison) {
  return comparison.complete && (comparison.unread.empty() || !comparison.policy.strict) &&
         std::ranges::none_of(comparison.findings, [&](const Finding& finding) {
           return comparison.policy.fails(finding.verdict);
         });
}

/// A comparison that nothing fails has passed only if it has shown something, and left no doubt.
std::string outcome_of(const Comparison& comparison) {
  if (!comparison.complete) return "interrupted";
  const auto fails_outright = [&](const Finding& finding) {
    return finding.verdict != Verdict::inconclusive && comparison.policy.fails(finding.verdict);
  };
  const auto is_shown = [](const Finding& finding) {
    return finding.verdict == Verdict::same || finding.verdict == Verdict::faster;
  };
  if (std::ranges::any_of(comparison.findings, fails_outright)) return "failed";
  const bool is_sure = passes(comparison) && comparison.largest_doubt() == nullptr &&
                       comparison.unread.empty() &&
                       std::ranges::any_of(comparison.findings, is_shown);
  return is_sure ? "passed" : "inconclusive";
}

std::vector<std::string> names_of(const std::vector<Finding>& findings) {
  std::map<std::string_view, int> uses;
  for (const Finding& finding : findings) ++uses[finding.id];
  std::vector<std::string> names;
  names.reserve(findings.size());
  for (const Finding& finding : findings) {
    const bool needs_device = finding.device && uses[finding.id] > 1;
    names.push_back(needs_device ? fmt::format("{} on GPU {}", finding.id, *finding.device)
                                 : finding.id);
  }
  return names;
}

std::string ratio_text(double ratio) {
  return ratio < 1000 ? fmt::format("{:.{}f}", ratio, ratio < 10 ? 3 : 1)
                      : fmt::format("{:.2g}", ratio);
}

std::string interval_text(const Ratio& ratio) {
  return ratio_text(ratio.low) + " to " + ratio_text(ratio.high);
}

std::string summary_of(const Comparison& comparison) {
  std::map<Verdict, std::size_t> counts;
  for (const Finding& finding : comparison.findings) ++counts[finding.verdict];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts)
    parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  static const std::map<std::string, const char*> titles{{"passed", "Passed"},
                                                         {"failed", "Failed"},
                                                         {"inconclusive", "Cannot tell"},
                                                         {"interrupted", "Interrupted"}};
  const std::string outcome = outcome_of(comparison);
  if (!comparison.unread.empty())
    parts.push_back(fmt::format("{} not read", comparison.unread.size()));
  std::string doubt;
  if (const Finding* const finding = comparison.largest_doubt();
      finding != nullptr && outcome == "inconclusive")
    doubt = fmt::format(" The case '{}' looks {:.1f}% slower, but that may be noise.", finding->id,
                        100 * (finding->ratio->value - 1));
  return fmt::format("{}: {}.{} The threshold is {:g}%.", titles.at(outcome),
                     base::join(parts, ", "), doubt, 100 * comparison.policy.threshold);
}

std::optional<double> detectable_in_all(const Comparison& comparison) {
  std::optional<double> largest;
  for (const Finding& finding : comparison.findings)
    largest = std::max(largest, finding.detectable);
  return largest;
}

render::Row row_of(const Finding& finding, const std::string& name, const Policy& policy) {
  const auto time = [](std::optional<double> seconds, std::optional<double> value) {
    if (value) return fmt::format("{:.6g}", *value);
    return seconds ? base::format_seconds(*seconds) : "";
  };
  const render::Tone otherwise =
      finding.verdict == Verdict::faster ? render::Tone::good : render::Tone::plain;
  return {.cells = {{name_of(finding.verdict),
                     policy.fails(finding.verdict) ? render::Tone::bad : otherwise},
                    {finding.ratio ? ratio_text(finding.ratio->value) : ""},
                    {finding.ratio ? interval_text(*finding.ratio) : ""},
                    {finding.detectable ? fmt::format("{:.1f}%", 100 * *finding.detectable) : ""},
                    {time(finding.base_seconds, finding.base_value)},
                    {time(finding.new_seconds, finding.new_value)},
                    {finding.processes > 0 ? std::to_string(finding.processes) : ""},
                    {name}},
          .remark = finding.reason};
}

}  // namespace

render::Document comparison_table(const Comparison& comparison, bool brief) {
  render::Document document{.facts = {{"Base", comparison.base_name}, {"New", comparison.new_name}},
                            .heading = summary_of(comparison)};
  for (const results::Difference& difference : comparison.differences)
    document.facts.push_back(
        {"Differs", fmt::format("{}: {} -> {}", difference.what, difference.base, difference.now)});
  document.columns = {{"verdict"},    {"new/base", true}, {"interval", true}, {"detects", true},
                      {"base", true}, {"new", true},      {"n", true},        {"case"}};
  const std::vector<std::string> names = names_of(comparison.findings);
  for (const Finding& finding : comparison.findings) {
    const std::size_t most =
        finding.verdict == Verdict::same ? most_brief_rows_with_same : most_brief_rows;
    if (brief && document.rows.size() >= most) break;
    document.rows.push_back(row_of(finding, names[document.rows.size()], comparison.policy));
  }
  render::drop_empty_columns(document);
  if (document.rows.size() < names.size())
    document.notes.push_back({fmt::format("The table shows the worst {} of the {} cases.",
                                          document.rows.size(), names.size())});
  if (const auto detectable = detectable_in_all(comparison)) {
    document.notes.push_back({fmt::format(
        "With this budget, this machine detects a slowdown of {:.1f}% in any of these cases about "
        "95 times in 100. To catch one of that size, set --threshold to half of it.",
        100 * *detectable)});
  }
  for (const std::string& part : comparison.unread) document.notes.push_back({"Not read: " + part});
  for (const std::string& note : comparison.notes) document.notes.push_back({note});
  if (!comparison.gate_command.empty())
    document.notes.push_back(
        {"To settle it, sample the two builds in turn:", comparison.gate_command});
  return document;
}

std::string comparison_json(const Comparison& comparison) {
  using base::or_null;
  Json cases = Json::array();
  for (const Finding& finding : comparison.findings) {
    const auto& ratio = finding.ratio;
    cases.push_back({{"id", finding.id},
                     {"verdict", name_of(finding.verdict)},
                     {"ratio", ratio ? Json(ratio->value) : Json()},
                     {"low", ratio ? Json(ratio->low) : Json()},
                     {"high", ratio ? Json(ratio->high) : Json()},
                     {"device", or_null(finding.device)},
                     {"base_seconds", or_null(finding.base_seconds)},
                     {"new_seconds", or_null(finding.new_seconds)},
                     {"processes", finding.processes},
                     {"reason", or_null(finding.reason)}});
    if (finding.detectable) cases.back()["detectable"] = *finding.detectable;
    if (finding.new_value) {
      cases.back()["base_value"] = or_null(finding.base_value);
      cases.back()["new_value"] = *finding.new_value;
      cases.back()["higher_is_better"] = comparison.higher_is_better;
    }
    if (finding.longest_stretch) cases.back()["longest_stretch"] = *finding.longest_stretch;
  }
  Json differences = Json::array();
  for (const results::Difference& difference : comparison.differences)
    differences.push_back(
        {{"what", difference.what}, {"base", difference.base}, {"new", difference.now}});
  Json json{{"passed", passes(comparison)},
            {"verdict", outcome_of(comparison)},
            {"complete", comparison.complete},
            {"threshold", comparison.policy.threshold},
            {"base", comparison.base_name},
            {"new", comparison.new_name},
            {"started", or_null(comparison.started)},
            {"base_commit", or_null(comparison.base_commit)},
            {"new_commit", or_null(comparison.new_commit)},
            {"differences", differences},
            {"unread", comparison.unread},
            {"notes", comparison.notes}};
  if (!comparison.gate_command.empty()) json["gate_command"] = comparison.gate_command;
  if (const auto detectable = detectable_in_all(comparison)) json["detectable"] = *detectable;
  json["cases"] = std::move(cases);
  return base::to_text(json, 2) + "\n";
}

std::string comparison_junit(const Comparison& comparison) {
  const std::vector<std::string> names = names_of(comparison.findings);
  std::vector<render::TestCase> tests;
  for (const Finding& finding : comparison.findings) {
    using State = render::TestCase::State;
    const bool is_fine = finding.verdict == Verdict::same || finding.verdict == Verdict::faster ||
                         finding.verdict == Verdict::added;
    const State failure =
        finding.verdict == Verdict::failed && !finding.wrong ? State::error : State::failure;
    const State otherwise = is_fine ? State::passed : State::skipped;
    std::string message = name_of(finding.verdict);
    if (finding.ratio)
      message += fmt::format(": {} times the base's time ({})", ratio_text(finding.ratio->value),
                             interval_text(*finding.ratio));
    if (!finding.reason.empty()) message += ": " + finding.reason;
    tests.push_back({.group = finding.id.substr(0, finding.id.find('/')),
                     .name = names[tests.size()],
                     .seconds = finding.new_seconds.value_or(0),
                     .state = comparison.policy.fails(finding.verdict) ? failure : otherwise,
                     .message = message});
  }
  for (const std::string& part : comparison.unread)
    tests.push_back({.group = "input",
                     .name = part,
                     .state = comparison.policy.strict ? render::TestCase::State::failure
                                                       : render::TestCase::State::skipped,
                     .message = "it was not read"});
  if (!comparison.complete)
    tests.push_back({.group = "gate",
                     .name = "complete",
                     .state = render::TestCase::State::error,
                     .message = "it was interrupted"});
  return render::to_junit(tests);
}

}  // namespace portbench::compare
