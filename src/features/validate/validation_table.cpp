#include "portbench/validate/validation_table.hpp"

#include "portbench/run/report.hpp"

namespace portbench::validate {
namespace {

using results::CaseResult;
using results::Status;

constexpr std::size_t most_failures_shown = 20;

render::Cell tally_of(const run::Cases& cases) {
  const auto count = [&](Status status) {
    return std::ranges::count(cases, status, &CaseResult::status);
  };
  if (cases.empty()) return {};
  if (count(Status::unchecked) == std::ssize(cases)) return {"unchecked", render::Tone::faint};
  return {fmt::format("{}/{}", count(Status::passed), cases.size()),
          count(Status::passed) == std::ssize(cases) ? render::Tone::good : render::Tone::bad};
}

/// Named checks have no implementation, and go together by the first part of their names.
std::string subject_of(const bench::Case& spec) {
  return spec.impl.empty() ? spec.kernel.substr(0, spec.kernel.find('/')) + " rules" : spec.kernel;
}

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (!base::contains(names, name)) names.push_back(name);
}

void add_failures(render::Document& document, const results::Result& result) {
  std::size_t failures = 0;
  std::vector<std::string> skip_reasons;
  for (const CaseResult& each : result.cases) {
    if (each.status == Status::skipped && skip_reasons.size() < 3)
      add_once(skip_reasons, each.reason);
    if (!each.has_failed() || ++failures > most_failures_shown) continue;
    document.notes.push_back(
        {fmt::format("{} {}: {}", results::name_of(each.status), each.spec.id, each.reason),
         each.repeat});
  }
  if (failures > most_failures_shown) {
    document.notes.push_back(
        {fmt::format("{} more failures are in --format json.", failures - most_failures_shown)});
  }
  if (!skip_reasons.empty())
    document.notes.push_back(
        {"Among the reasons for skipping: " + base::join(skip_reasons, "; ") + "."});
}

}  // namespace

render::Document validation_table(const results::Result& result) {
  std::vector<std::string> subjects;
  std::vector<std::string> backends;
  std::map<std::pair<std::string, std::string>, run::Cases> tried;
  for (const CaseResult& each : result.cases) {
    if (each.status == Status::skipped) continue;
    add_once(subjects, subject_of(each.spec));
    add_once(backends, each.spec.backend);
    tried[{subject_of(each.spec), each.spec.backend}].push_back(&each);
  }

  render::Document document{.facts = run::result_facts(result),
                            .columns = {{result.self_test ? "faults caught" : "cases passed"}}};
  for (const std::string& backend : backends) document.columns.push_back({backend, true});
  for (const std::string& subject : subjects) {
    render::Row& row = document.rows.emplace_back(render::Row{.cells = {{subject}}});
    for (const std::string& backend : backends)
      row.cells.push_back(tally_of(tried[{subject, backend}]));
  }
  add_failures(document, result);
  if (const auto& faults = result.self_test) {
    document.notes.push_back({fmt::format("The checks caught {} of {} planted faults.",
                                          faults->caught, faults->planted)});
  }
  return document;
}

judge::Judgement judgement_of(const results::Result& result, judge::Policy policy) {
  judge::Judgement judgement = run::judgement_of(result, judge::State::no_evidence);
  judgement.policy = policy;
  judgement.titles = {"Valid", "Cannot tell", "Not enough evidence", "Not valid"};
  const machine::Machine& machine = result.machine;
  const auto wants_gpus = [](const results::Sweep& sweep) { return !sweep.contains("backend"); };
  const bool has_gpu = machine.gpus_on_bus > 0 || !machine.gpus.empty();
  if (has_gpu && result.build.compilers.contains("cuda") &&
      std::ranges::any_of(result.run.sweeps, wants_gpus) && !machine.obstacle_for_gpu(0).empty())
    judgement.entries.push_back(
        {judge::input_group, "the GPU", judge::State::could_not_run, "",
         machine.obstacle_for_gpu(0) + "; --backend serial,openmp checks the CPU alone"});
  return judgement;
}

}  // namespace portbench::validate
