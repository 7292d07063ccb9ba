#include <fmt/format.h>

#include "portbench/accept/acceptance.hpp"

namespace portbench::accept {
namespace {

template <class List>
std::string some_of(const List& names) {
  return base::join(base::at_most(5, {names.begin(), names.end()}), ", ");
}

std::string place_of(const Reading& reading) {
  return reading.host() + " " + reading.device_name();
}

/// A case that was skipped in one place and judged in another leaves a hole.
void add_skipped(const Fleet& fleet, const std::vector<Rule>& rules, const Judged& judged,
                 Acceptance& acceptance) {
  std::set<std::string_view> keys;
  for (const Reading* reading : judged) keys.insert(reading->key());
  // There may be a rule for each case. Those that could select any id are kept under "".
  std::map<std::string, std::vector<const Rule*>> rules_by_id;
  for (const Rule& rule : rules) {
    rules_by_id[rule.only_id().value_or("")].push_back(&rule);
    if (rule.only_id()) rules_by_id[rule.selection.at("id").front()].push_back(&rule);
  }
  std::set<std::string> others;
  for (const Reading& reading : fleet.skipped()) {
    const auto selects = [&](const std::string& id) {
      return std::ranges::any_of(rules_by_id[id],
                                 [&](auto* rule) { return rule->selects(reading); });
    };
    if (!keys.contains(reading.key()) ||
        !(selects(reading.spec().id) || selects(reading.key()) || selects(""))) {
      others.insert(reading.spec().id);
      continue;
    }
    acceptance.unread.push_back(
        {place_of(reading),
         fmt::format("{} was skipped: {}", reading.spec().id, reading.result->reason)});
  }
  if (!others.empty())
    acceptance.notes.push_back("Skipped, and so not judged: " + some_of(others) + ".");
}

/// With a file for each node, a node that died leaves none.
void add_absent_ranks(const Fleet& fleet, Acceptance& acceptance) {
  std::map<int, std::set<int>> jobs;  // by their size
  for (const results::Result& run : fleet.runs()) {
    if (!run.run.mpi_ranks) continue;
    std::set<int>& ranks = jobs[*run.run.mpi_ranks];
    for (const CaseResult& each : run.cases) ranks.insert(each.mpi_rank.value_or(0));
  }
  for (const auto& [size, ranks] : jobs) {
    if (std::ssize(ranks) < size)
      acceptance.unread.push_back(
          {"an MPI job",
           fmt::format("only {} of its {} ranks are in these files", ranks.size(), size)});
  }
}

void add_idle_gpus(const Fleet& fleet, const Judged& judged, Acceptance& acceptance) {
  std::map<std::string_view, std::set<int>> used;
  for (const Reading* reading : judged) {
    if (reading->spec().device) used[reading->host()].insert(*reading->spec().device);
  }
  std::set<const machine::Machine*> seen;
  std::set<std::string> idle;
  for (const Reading& reading : fleet.readings()) {
    if (!used.contains(reading.host()) || !seen.insert(reading.node).second) continue;
    for (const machine::Gpu& gpu : reading.node->gpus) {
      if (!used[reading.host()].contains(gpu.index))
        idle.insert(fmt::format("{} GPU {}", reading.host(), gpu.index));
    }
  }
  for (const std::string& gpu : idle)
    acceptance.unjudged.push_back(
        {gpu, "it is present, and no rule judged a case of it; measure with --device all"});
}

void add_warnings(const Fleet& fleet, const Judged& judged, Acceptance& acceptance) {
  std::map<std::string, std::string> messages;
  std::map<std::string, std::set<std::string>> places;
  std::set<std::string> tools;
  for (const Reading& reading : fleet.readings()) {
    if (!judged.contains(&reading)) continue;
    if (reading.result->status == results::Status::unchecked)
      tools.insert(reading.run->run.tool.empty() ? reading.spec().id : reading.run->run.tool);
    for (const results::Warning& warning : reading.result->warnings) {
      if (warning.code == "injected_fault") continue;  // that fails by itself
      if (messages[warning.code].empty()) messages[warning.code] = warning.message;
      places[warning.code].insert(place_of(reading));
    }
  }
  for (const auto& [code, message] : messages)
    acceptance.notes.push_back(
        fmt::format("Warning {} on {}: {}.", code, some_of(places[code]), message));
  if (!tools.empty())
    acceptance.notes.push_back("portbench did not check the answers behind the figures of " +
                               some_of(tools) +
                               ". It knows only of the errors that the files report.");
}

/// Says so if the limits come from `tool`, and another program measured what they judge.
void add_other_tools(const std::string& tool, const Judged& judged, Acceptance& acceptance) {
  std::set<std::string> others;
  for (const Reading* reading : judged) others.insert(reading->run->run.tool_name());
  others.erase(tool);
  if (tool.empty() || others.empty()) return;
  acceptance.unjudged.push_back(
      {"the delivery",
       fmt::format("the limits come from {}, but {} measured it; two programs can reach very "
                   "different speeds on one machine, so use the same on both sides",
                   tool, base::join({others.begin(), others.end()}, " and "))});
}

void add_reference(const Fleet& reference, Acceptance& acceptance) {
  const auto add = [&](const std::string& place, const std::string& text) {
    acceptance.unread.push_back({"the reference, " + place, text});
  };
  for (const imports::Remark& file : reference.damaged()) add(file.file, file.text);
  for (const imports::Remark& part : reference.unread()) add(part.file, part.text);
  for (const std::string& file : reference.incomplete()) add(file, "its run is incomplete");
  for (const Reading& reading : reference.readings()) {
    if (reading.result->has_failed())
      add(place_of(reading), reading.spec().id + " failed, so it sets no limit");
  }
}

}  // namespace

void account_for_the_rest(const Specification& specification, const Fleet& fleet,
                          const std::optional<Reference>& reference, const Judged& judged,
                          Acceptance& acceptance) {
  const auto rules = specification.rules.empty() ? std::vector<Rule>(1) : specification.rules;
  add_other_tools(reference ? reference->fleet.only_tool() : specification.tool, judged,
                  acceptance);
  std::set<std::string_view> hosts;
  std::set<std::string_view> unselected;
  for (const Reading& reading : fleet.readings()) {
    const CaseResult& result = *reading.result;
    hosts.insert(reading.host());
    if (result.has_failed()) {
      acceptance.failures.push_back(
          {result.spec.id, reading.host(), reading.device_name(), result.status, result.reason});
    } else if (!judged.contains(&reading) && unselected.insert(result.spec.id).second) {
      acceptance.unselected.push_back(result.spec.id);
    }
  }
  acceptance.hosts = hosts.size();
  acceptance.complete = fleet.incomplete().empty();
  for (const imports::Remark& file : fleet.damaged())
    acceptance.failures.push_back({.host = file.file, .reason = file.text});
  acceptance.unread.insert(acceptance.unread.end(), fleet.unread().begin(), fleet.unread().end());
  add_absent_ranks(fleet, acceptance);

  std::vector<std::string>& notes = acceptance.notes;
  for (const std::string& file : fleet.incomplete())
    notes.push_back(file + " holds an incomplete run.");
  add_warnings(fleet, judged, acceptance);
  add_skipped(fleet, rules, judged, acceptance);
  const auto names_device = [](const Rule& rule) { return rule.selection.contains("device"); };
  if (!std::ranges::all_of(rules, names_device)) add_idle_gpus(fleet, judged, acceptance);
  if (fleet.has_nameless_hosts() &&
      std::ranges::any_of(rules, [](const Rule& rule) { return rule.hosts > 1; }))
    notes.emplace_back("Some files name no host, so each of them counts as one.");
  if (!acceptance.unselected.empty())
    notes.push_back("No rule selects " + some_of(acceptance.unselected) + ".");
  std::ranges::move(fleet.notes(), std::back_inserter(notes));
  if (reference) add_reference(reference->fleet, acceptance);
}

}  // namespace portbench::accept
