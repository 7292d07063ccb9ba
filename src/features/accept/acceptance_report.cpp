#include "portbench/accept/acceptance_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>
#include <set>

#include "portbench/base/text.hpp"
#include "portbench/render/junit.hpp"
#include "portbench/results/codec.hpp"

namespace portbench::accept {
namespace {

using base::Json;
using base::or_null;

constexpr std::size_t most_listed_in_full = 16;
constexpr std::size_t most_listed = 50;

const char* word_for(bool passed) { return passed ? "passed" : "failed"; }

render::Cell cell_for(bool passed) {
  return {word_for(passed), passed ? render::Tone::good : render::Tone::bad};
}

std::string value_text(double value, const RuleVerdict& verdict) {
  return verdict.counter.empty() ? results::rate_text(value, verdict.unit)
                                 : fmt::format("{:.6g}", value);
}

std::string remark_on(const DeviceVerdict& device, const RuleVerdict& verdict) {
  constexpr std::size_t most_runs_listed = 8;
  std::vector<std::string> parts = device.problems;
  if (device.runs.size() > 1) {
    std::vector<std::string> runs;
    for (std::size_t k = 0; k < std::min(device.runs.size(), most_runs_listed); ++k)
      runs.push_back(value_text(device.runs[k], verdict));
    parts.push_back(fmt::format("the worst of {} runs counts: {}{}", device.runs.size(),
                                base::join(runs, ", "),
                                runs.size() < device.runs.size() ? ", ..." : ""));
  }
  if (device.off_median)
    parts.push_back(fmt::format("outlier: {:+.1f}% from the median", 100 * *device.off_median));
  return base::join(parts, "; ");
}

std::string subject_of(const Failure& failure) {
  return failure.id.empty() ? failure.host
                            : fmt::format("{} on {} {}", failure.id, failure.host, failure.device);
}

const char* outcome_of(const Acceptance& acceptance) {
  return acceptance.failed() ? "failed" : (acceptance.passed() ? "passed" : "inconclusive");
}

std::string heading_of(const Acceptance& acceptance) {
  const auto failed = std::ranges::count(acceptance.verdicts, false, &RuleVerdict::passed);
  const char* const otherwise = acceptance.passed() ? "Accepted" : "Inconclusive";
  std::string heading =
      fmt::format("{}: {} of {} checks failed", acceptance.failed() ? "Not accepted" : otherwise,
                  failed, acceptance.verdicts.size());
  if (!acceptance.failures.empty())
    heading += fmt::format("; wrong or failed cases: {}", acceptance.failures.size());
  if (!acceptance.complete) heading += "; a run is incomplete";
  if (!acceptance.unread.empty())
    heading += fmt::format("; parts of the input that were not read: {}", acceptance.unread.size());
  return heading + ".";
}

/// The first of `items`, and how many more there are.
template <class Item, class Describe>
void add_notes(render::Document& document, const std::vector<Item>& items,
               const Describe& describe) {
  for (std::size_t k = 0; k < std::min(items.size(), most_listed); ++k)
    document.notes.push_back({describe(items[k])});
  if (items.size() > most_listed)
    document.notes.push_back(
        {fmt::format("{} more of these; --format json has all.", items.size() - most_listed)});
}

std::string title_of(const RuleVerdict& verdict) {
  return verdict.id.empty() ? verdict.rule : verdict.rule + ": " + verdict.id;
}

/// The case, its limit, and what that is held against.
std::string section_of(const RuleVerdict& verdict) {
  if (verdict.devices.empty()) return title_of(verdict);
  const char* const time = verdict.by_best ? "best time" : "median";
  return fmt::format("{}, {}by the {}", title_of(verdict),
                     verdict.required && verdict.required_unit == verdict.unit
                         ? "at least " + value_text(*verdict.required, verdict) + " "
                         : "",
                     verdict.counter.empty() ? time : "counter " + verdict.counter);
}

/// "8, of which 2 fail a check: node03, node05".
std::string hosts_text(const Acceptance& acceptance) {
  constexpr std::size_t most_named = 10;
  std::set<std::string> failing;
  for (const RuleVerdict& verdict : acceptance.verdicts) {
    for (const DeviceVerdict& device : verdict.devices) {
      if (!device.passed()) failing.insert(device.host);
    }
  }
  if (acceptance.hosts < 2 || failing.empty()) return std::to_string(acceptance.hosts);
  std::vector<std::string> names(failing.begin(), failing.end());
  names.resize(std::min(names.size(), most_named));
  return fmt::format("{}, of which {} {} a check: {}{}", acceptance.hosts, failing.size(),
                     failing.size() == 1 ? "fails" : "fail", base::join(names, ", "),
                     names.size() < failing.size() ? ", ..." : "");
}

/// A line for each cause. Cases that follow each other on one device with the same cause share it.
std::vector<std::string> failure_lines(const std::vector<Failure>& failures) {
  std::vector<std::string> lines;
  for (auto first = failures.begin(); first != failures.end();) {
    const auto end = std::find_if(first, failures.end(), [&](const Failure& other) {
      return std::tie(other.host, other.device, other.status, other.reason) !=
             std::tie(first->host, first->device, first->status, first->reason);
    });
    Failure shown = *first;
    if (end - first > 1 && !shown.id.empty())
      shown.id += fmt::format(" and {} more", end - first - 1);
    lines.push_back(
        fmt::format("{}: {}: {}", subject_of(shown), results::name_of(shown.status), shown.reason));
    first = end;
  }
  return lines;
}

void add_rows(render::Document& document, const RuleVerdict& verdict) {
  const auto rate = [&](std::optional<double> value) {
    return value ? value_text(*value, verdict) : "";
  };
  const std::string section = section_of(verdict);
  const auto& summary = verdict.summary;
  const auto measured = std::ranges::count_if(
      verdict.devices, [](const DeviceVerdict& device) { return !device.device.empty(); });
  document.rows.push_back(
      {.cells = {{verdict.devices.empty()
                      ? ""
                      : fmt::format("{} device{}", measured, measured == 1 ? "" : "s")},
                 {summary ? rate(summary->min) : ""},
                 {summary ? rate(summary->mean) : ""},
                 {summary ? rate(summary->max) : ""},
                 {summary ? fmt::format("{:.3f}%", 100 * summary->spread()) : ""},
                 cell_for(verdict.passed())},
       .section = section,
       .remark = base::join(verdict.problems, "; ")});
  std::vector<const DeviceVerdict*> listed;
  for (const DeviceVerdict& device : verdict.devices) {
    if (verdict.devices.size() <= most_listed_in_full || !device.passed() || device.off_median)
      listed.push_back(&device);
  }
  if (listed.size() > most_listed) {
    std::ranges::stable_sort(listed, {}, [](const DeviceVerdict* device) {
      return std::pair(device->passed(), device->rate);
    });
    document.notes.push_back(
        {fmt::format("{}: {} more devices fail or stand out; --format json has all.",
                     title_of(verdict), listed.size() - most_listed)});
    listed.resize(most_listed);
  }
  for (const DeviceVerdict* device : listed)
    document.rows.push_back(
        {{{device->name()}, {rate(device->rate)}, {}, {}, {}, cell_for(device->passed())},
         section,
         remark_on(*device, verdict)});
}

Json json_of(const RuleVerdict& verdict) {
  const auto& summary = verdict.summary;
  Json devices = Json::array();
  Json outliers = Json::array();
  for (const DeviceVerdict& device : verdict.devices) {
    devices.push_back({{"host", device.host},
                       {"device", or_null(device.device)},
                       {"value", or_null(device.rate)},
                       {"runs", device.runs},
                       {"verdict", word_for(device.passed())},
                       {"problems", device.problems}});
    if (device.off_median)
      outliers.push_back(
          {{"host", device.host}, {"device", device.device}, {"off_median", *device.off_median}});
  }
  return {
      {"rule", verdict.rule},
      {"id", or_null(verdict.id)},
      {"verdict", word_for(verdict.passed())},
      {"statistic", verdict.by_best ? "best" : "median"},
      {"unit", verdict.counter.empty() ? bench::merit_names[static_cast<std::size_t>(verdict.unit)]
                                       : verdict.counter},
      {"required", or_null(verdict.required)},
      {"min", summary ? Json(summary->min) : Json()},
      {"mean", summary ? Json(summary->mean) : Json()},
      {"max", summary ? Json(summary->max) : Json()},
      {"spread", summary ? Json(summary->spread()) : Json()},
      {"problems", verdict.problems},
      {"outliers", std::move(outliers)},
      {"devices", std::move(devices)}};
}

}  // namespace

render::Document acceptance_table(const Acceptance& acceptance) {
  render::Document document{
      .facts = {{"Specification", acceptance.name}, {"Hosts", hosts_text(acceptance)}},
      .heading = heading_of(acceptance),
      .columns = {{"device"},
                  {"minimum", true},
                  {"mean", true},
                  {"maximum", true},
                  {"spread", true},
                  {"verdict"}}};
  for (const RuleVerdict& verdict : acceptance.verdicts) add_rows(document, verdict);
  add_notes(document, failure_lines(acceptance.failures), std::identity());
  add_notes(document, acceptance.unread,
            [](const imports::Remark& part) { return "Not read: " + part.line(); });
  for (const std::string& note : acceptance.notes) document.notes.push_back({note});
  return document;
}

std::string acceptance_json(const Acceptance& acceptance) {
  Json json{{"name", acceptance.name},
            {"passed", acceptance.passed()},
            {"verdict", outcome_of(acceptance)},
            {"hosts", acceptance.hosts},
            {"complete", acceptance.complete},
            {"notes", acceptance.notes},
            {"failures", Json::array()},
            {"unread", Json::array()},
            {"unselected", acceptance.unselected},
            {"rules", Json::array()}};
  for (const Failure& failure : acceptance.failures) {
    json["failures"].push_back({{"id", or_null(failure.id)},
                                {"host", failure.host},
                                {"device", or_null(failure.device)},
                                {"status", results::name_of(failure.status)},
                                {"reason", failure.reason}});
  }
  for (const imports::Remark& part : acceptance.unread)
    json["unread"].push_back({{"file", part.file}, {"reason", part.text}});
  for (const RuleVerdict& verdict : acceptance.verdicts) json["rules"].push_back(json_of(verdict));
  return base::to_text(json, 2) + "\n";
}

std::string acceptance_junit(const Acceptance& acceptance, bool is_strict) {
  using State = render::TestCase::State;
  const auto state = [](bool passed) { return passed ? State::passed : State::failure; };
  std::vector<render::TestCase> tests;
  for (const RuleVerdict& verdict : acceptance.verdicts) {
    const std::string title = title_of(verdict);
    tests.push_back({verdict.rule, title, 0, state(verdict.problems.empty()),
                     base::join(verdict.problems, "; ")});
    for (const DeviceVerdict& device : verdict.devices)
      tests.push_back({verdict.rule, fmt::format("{} on {}", title, device.name()), 0,
                       state(device.passed()), remark_on(device, verdict)});
  }
  for (const Failure& failure : acceptance.failures) {
    tests.push_back({"answers", subject_of(failure), 0,
                     failure.status == results::Status::wrong ? State::failure : State::error,
                     failure.reason});
  }
  for (const imports::Remark& part : acceptance.unread)
    tests.push_back({"input", part.file, 0, is_strict ? State::failure : State::skipped,
                     "not read: " + part.text});
  if (!acceptance.complete)
    tests.push_back({"answers", "complete", 0,
                     acceptance.allows_missing ? State::skipped : State::failure,
                     "a run is incomplete"});
  return render::to_junit(tests);
}

}  // namespace portbench::accept
