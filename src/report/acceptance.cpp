#include "portbench/report/acceptance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "portbench/bench/text.hpp"
#include "portbench/report/junit.hpp"
#include "portbench/results/codec.hpp"

namespace portbench::report {
namespace {

using analysis::Acceptance;
using analysis::DeviceVerdict;
using analysis::RuleVerdict;
using results::Json;
using results::or_null;

constexpr std::size_t most_listed_in_full = 16;
constexpr std::size_t most_listed = 50;

const char* word_for(bool passed) { return passed ? "passed" : "failed"; }

Cell cell_for(bool passed) { return {word_for(passed), passed ? Tone::good : Tone::bad}; }

std::string remark_on(const DeviceVerdict& device) {
  std::vector<std::string> parts = device.problems;
  if (device.off_median)
    parts.push_back(fmt::format("outlier: {:+.1f}% from the median", 100 * *device.off_median));
  return bench::join(parts, "; ");
}

std::string failure_text(const analysis::Reading& failure) {
  return fmt::format("{} on {} {}: {}: {}", failure.spec().id, failure.host(),
                     failure.device_name(), results::name_of(failure.result->status),
                     failure.result->reason);
}

std::string title_of(const RuleVerdict& verdict) {
  return verdict.id.empty() ? verdict.rule : verdict.rule + ": " + verdict.id;
}

void add_rows(Document& document, const RuleVerdict& verdict) {
  const auto rate = [&](std::optional<double> value) {
    return value ? analysis::rate_text(*value, verdict.unit) : "";
  };
  const std::string section =
      fmt::format("{}, by the {}", title_of(verdict), verdict.by_best ? "best time" : "median");
  const auto& summary = verdict.summary;
  const auto measured = std::ranges::count_if(
      verdict.devices, [](const DeviceVerdict& device) { return !device.device.empty(); });
  document.rows.push_back(
      {.cells = {{fmt::format("{} device{}", measured, measured == 1 ? "" : "s")},
                 {summary ? rate(summary->min) : ""},
                 {summary ? rate(summary->mean) : ""},
                 {summary ? rate(summary->max) : ""},
                 {summary ? fmt::format("{:.3f}%", 100 * summary->spread()) : ""},
                 cell_for(verdict.passed())},
       .section = section,
       .remark = bench::join(verdict.problems, "; ")});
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
         remark_on(*device)});
}

Json json_of(const RuleVerdict& verdict) {
  const auto& summary = verdict.summary;
  Json devices = Json::array();
  Json outliers = Json::array();
  for (const DeviceVerdict& device : verdict.devices) {
    devices.push_back({{"host", device.host},
                       {"device", or_null(device.device)},
                       {"value", or_null(device.rate)},
                       {"verdict", word_for(device.passed())},
                       {"problems", device.problems}});
    if (device.off_median)
      outliers.push_back(
          {{"host", device.host}, {"device", device.device}, {"off_median", *device.off_median}});
  }
  return {{"rule", verdict.rule},
          {"id", or_null(verdict.id)},
          {"verdict", word_for(verdict.passed())},
          {"statistic", verdict.by_best ? "best" : "median"},
          {"unit", bench::merit_names[static_cast<std::size_t>(verdict.unit)]},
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

Document acceptance_table(const Acceptance& acceptance) {
  const auto failed = std::ranges::count(acceptance.verdicts, false, &RuleVerdict::passed);
  Document document{
      .facts = {{"Specification", acceptance.name}, {"Hosts", std::to_string(acceptance.hosts)}},
      .heading = fmt::format(
          "{}: {} of {} checks failed{}{}.", acceptance.passed() ? "Accepted" : "Not accepted",
          failed, acceptance.verdicts.size(),
          acceptance.failures.empty()
              ? ""
              : fmt::format("; wrong or failed cases: {}", acceptance.failures.size()),
          acceptance.complete ? "" : "; a run is incomplete"),
      .columns = {{"device"},
                  {"minimum", true},
                  {"mean", true},
                  {"maximum", true},
                  {"spread", true},
                  {"verdict"}}};
  for (const RuleVerdict& verdict : acceptance.verdicts) add_rows(document, verdict);
  for (std::size_t k = 0; k < std::min(acceptance.failures.size(), most_listed); ++k)
    document.notes.push_back({failure_text(acceptance.failures[k])});
  for (const std::string& note : acceptance.notes) document.notes.push_back({note});
  return document;
}

std::string acceptance_json(const Acceptance& acceptance) {
  Json json{{"name", acceptance.name},         {"passed", acceptance.passed()},
            {"complete", acceptance.complete}, {"notes", acceptance.notes},
            {"failures", Json::array()},       {"rules", Json::array()}};
  for (const analysis::Reading& failure : acceptance.failures) {
    json["failures"].push_back({{"id", failure.spec().id},
                                {"host", failure.host()},
                                {"device", failure.device_name()},
                                {"status", results::name_of(failure.result->status)},
                                {"reason", failure.result->reason}});
  }
  for (const RuleVerdict& verdict : acceptance.verdicts) json["rules"].push_back(json_of(verdict));
  return results::to_text(json, 2) + "\n";
}

std::string acceptance_junit(const Acceptance& acceptance) {
  using State = TestCase::State;
  const auto state = [](bool passed) { return passed ? State::passed : State::failure; };
  std::vector<TestCase> tests;
  for (const RuleVerdict& verdict : acceptance.verdicts) {
    const std::string title = title_of(verdict);
    tests.push_back({verdict.rule, title, 0, state(verdict.problems.empty()),
                     bench::join(verdict.problems, "; ")});
    for (const DeviceVerdict& device : verdict.devices)
      tests.push_back({verdict.rule, fmt::format("{} on {}", title, device.name()), 0,
                       state(device.passed()), remark_on(device)});
  }
  for (const analysis::Reading& failure : acceptance.failures) {
    tests.push_back(
        {"answers",
         fmt::format("{} on {} {}", failure.spec().id, failure.host(), failure.device_name()), 0,
         failure.result->status == results::Status::wrong ? State::failure : State::error,
         failure.result->reason});
  }
  if (!acceptance.complete)
    tests.push_back({"answers", "complete", 0, State::skipped, "a run is incomplete"});
  return to_junit(tests);
}

}  // namespace portbench::report
