#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "portbench/accept/acceptance.hpp"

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
  std::vector<std::string> parts = device.problems;
  if (device.runs.size() > 1) {
    const Names runs = mapped(device.runs, [&](double run) { return value_text(run, verdict); });
    parts.push_back(fmt::format("the worst of {} runs counts: {}", runs.size(),
                                base::join(base::at_most(8, runs), ", ")));
  }
  if (device.off_median)
    parts.push_back(fmt::format("outlier: {:+.1f}% from the median", 100 * *device.off_median));
  return base::join(parts, "; ");
}

std::string subject_of(const Failure& failure) {
  return failure.id.empty() ? failure.host
                            : fmt::format("{} on {} {}", failure.id, failure.host, failure.device);
}

std::string title_of(const RuleVerdict& verdict) {
  return verdict.id.empty() ? verdict.rule : verdict.rule + ": " + verdict.id;
}

/// The case, its limit, and what that is held against.
std::string section_of(const RuleVerdict& verdict) {
  if (verdict.devices.empty()) return title_of(verdict);
  const char* const time = verdict.by_best ? "best time" : "median";
  std::string text = title_of(verdict) + ", ";
  if (verdict.required && verdict.required_unit == verdict.unit)
    text += "at least " + value_text(*verdict.required, verdict) + " ";
  return text + "by the " + (verdict.counter.empty() ? time : "counter " + verdict.counter);
}

/// "8, of which 2 fail a check: node03, node05".
std::string hosts_text(const Acceptance& acceptance) {
  std::set<std::string> failing;
  for (const RuleVerdict& verdict : acceptance.verdicts) {
    for (const DeviceVerdict& device : verdict.devices) {
      if (!device.passed()) failing.insert(device.host);
    }
  }
  if (acceptance.hosts < 2 || failing.empty()) return std::to_string(acceptance.hosts);
  return fmt::format("{}, of which {} {} a check: {}", acceptance.hosts, failing.size(),
                     failing.size() == 1 ? "fails" : "fail",
                     base::join(base::at_most(10, {failing.begin(), failing.end()}), ", "));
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
  const std::string section = section_of(verdict);
  const auto measured = std::ranges::count_if(
      verdict.devices, [](const DeviceVerdict& device) { return !device.device.empty(); });
  std::vector<render::Cell> cells(5);
  if (!verdict.devices.empty()) cells[0].text = base::counted(measured, "device");
  if (const auto& summary = verdict.summary) {
    cells[1].text = value_text(summary->min, verdict);
    cells[2].text = value_text(summary->mean, verdict);
    cells[3].text = value_text(summary->max, verdict);
    cells[4].text = fmt::format("{:.3f}%", 100 * summary->spread());
  }
  cells.push_back(cell_for(verdict.passed()));
  document.rows.push_back({cells, section, base::join(verdict.problems, "; ")});
  auto listed = filtered(results::pointers_to(verdict.devices), [&](const DeviceVerdict* device) {
    return verdict.devices.size() <= most_listed_in_full || !device->passed() || device->off_median;
  });
  if (listed.size() > most_listed) {
    std::ranges::stable_sort(listed, {}, [](const DeviceVerdict* device) {
      return std::pair(device->passed(), device->rate);
    });
    document.notes.push_back(
        {fmt::format("{}: {} more devices fail or stand out; --format json has all.",
                     title_of(verdict), listed.size() - most_listed)});
    listed.resize(most_listed);
  }
  for (const DeviceVerdict* device : listed) {
    const std::string rate = device->rate ? value_text(*device->rate, verdict) : "";
    cells = {{device->name()}, {rate}, {}, {}, {}, cell_for(device->passed())};
    document.rows.push_back({cells, section, remark_on(*device, verdict)});
  }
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
      .columns = {{"device"},
                  {"minimum", true},
                  {"mean", true},
                  {"maximum", true},
                  {"spread", true},
                  {"verdict"}}};
  constexpr std::size_t most_rules = 200;
  auto shown = results::pointers_to(acceptance.verdicts);
  if (shown.size() > most_rules) std::erase_if(shown, std::mem_fn(&RuleVerdict::passed));
  shown.resize(std::min(shown.size(), most_rules));
  for (const RuleVerdict* verdict : shown) add_rows(document, *verdict);
  if (shown.size() < acceptance.verdicts.size())
    document.notes.push_back({fmt::format(
        "The table shows {} of the {} rules, and none that passed; --format json has all.",
        shown.size(), acceptance.verdicts.size())});
  for (const std::string& line : base::at_most(most_listed, failure_lines(acceptance.failures)))
    document.notes.push_back({line});
  for (const std::string& note : acceptance.notes) document.notes.push_back({note});
  return document;
}

Json acceptance_json(const Acceptance& acceptance) {
  const auto failure_json = [](const Failure& failure) {
    return Json{{"id", or_null(failure.id)},
                {"host", failure.host},
                {"device", or_null(failure.device)},
                {"status", results::name_of(failure.status)},
                {"reason", failure.reason}};
  };
  Json json{{"name", acceptance.name},
            {"hosts", acceptance.hosts},
            {"complete", acceptance.complete},
            {"notes", acceptance.notes},
            {"failures", mapped(acceptance.failures, failure_json)},
            {"unread", Json::array()},
            {"unselected", acceptance.unselected},
            {"rules", mapped(acceptance.verdicts, json_of)}};
  for (const imports::Remark& part : acceptance.unread)
    json["unread"].push_back({{"file", part.file}, {"reason", part.text}});
  return json;
}

judge::Judgement judgement_of(const Acceptance& acceptance, judge::Policy policy) {
  using judge::State;
  judge::Judgement judgement{policy, {"Accepted", "Inconclusive", "Inconclusive", "Not accepted"}};
  std::vector<judge::Entry>& entries = judgement.entries;
  for (const RuleVerdict& verdict : acceptance.verdicts) {
    if (!verdict.problems.empty())
      entries.push_back(
          {verdict.rule, title_of(verdict), State::failed, "", base::join(verdict.problems, "; ")});
    for (const DeviceVerdict& device : verdict.devices)
      entries.push_back({verdict.rule, title_of(verdict) + " on " + device.name(),
                         device.passed() ? State::passed : State::failed, "",
                         remark_on(device, verdict)});
  }
  for (const Failure& failure : acceptance.failures) {
    const State state =
        failure.status == results::Status::wrong ? State::wrong : State::could_not_run;
    entries.push_back({"answers", subject_of(failure), state, "", failure.reason});
  }
  for (const imports::Remark& part : acceptance.unread)
    entries.push_back(judge::unread(part.file, part.text));
  for (const imports::Remark& part : acceptance.unjudged)
    entries.push_back({judge::input_group, part.file, State::no_evidence, "not judged", part.text});
  if (!acceptance.complete)
    entries.push_back({"answers", "complete", State::missing, "incomplete", "a run is incomplete"});
  return judgement;
}

}  // namespace portbench::accept
