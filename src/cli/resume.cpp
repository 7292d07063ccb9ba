#include "portbench/cli/resume.hpp"

#include <set>

#include "portbench/base/text.hpp"
#include "portbench/plan/keys.hpp"
#include "portbench/results/differences.hpp"

namespace portbench::cli {
namespace {

using Identity = std::pair<std::string, std::optional<int>>;

Identity identity_of(const bench::Case& spec) { return {spec.id, spec.device}; }

std::string hardware_of(const machine::Machine& machine) {
  std::string text = machine.cpu.model + " with " + std::to_string(machine.cpu.cores) + " cores";
  for (const machine::Gpu& gpu : machine.gpus) text.append(", ").append(gpu.name);
  return text;
}

void require_same(const char* what, const std::string& before, const std::string& now) {
  if (before == now) return;
  throw base::UsageError("cannot resume: the " + std::string(what) + " was '" + before +
                         "' and is now '" + now + "'; start a new run instead");
}

}  // namespace

std::vector<results::Sweep> to_stored(const plan::Sweeps& sweeps) {
  std::vector<results::Sweep> stored;
  for (const plan::Entries& entries : sweeps) {
    results::Sweep& sweep = stored.emplace_back();
    for (const auto& [key, values] : entries) {
      if (key == "out" || key == "format") continue;
      for (const plan::Value& value : values) sweep[key].push_back(value.text);
    }
  }
  return stored;
}

plan::Sweeps from_stored(const std::vector<results::Sweep>& stored, const std::string& source) {
  if (stored.empty())
    throw base::UsageError(source + " does not say what was to run; give the selection again");
  plan::Sweeps sweeps;
  for (const results::Sweep& sweep : stored) {
    plan::Entries& entries = sweeps.emplace_back();
    for (const auto& [key, texts] : sweep) {
      for (const std::string& text : texts) entries[key].push_back({text, source});
    }
  }
  return sweeps;
}

plan::Sweeps joined(plan::Sweeps sweeps, const plan::Sweeps& earlier) {
  for (const auto& [name, values] : earlier.front()) {
    const plan::Key* const key = plan::find_key(name);
    if (key == nullptr || key->scope != plan::Key::Scope::run) continue;
    for (plan::Entries& sweep : sweeps) sweep.emplace(name, values);
  }
  const std::vector<results::Sweep> known = to_stored(sweeps);
  for (const plan::Entries& sweep : earlier) {
    if (!base::contains(known, to_stored({sweep}).front())) sweeps.push_back(sweep);
  }
  return sweeps;
}

void carry_over(results::Result earlier, results::Result& result, plan::Plan& plan) {
  if (earlier.run.is_together())
    throw base::UsageError("cannot resume a run of several devices at once; start a new run");
  require_same("hardware", hardware_of(earlier.machine), hardware_of(result.machine));
  require_same("version", earlier.build.version, result.build.version);
  require_same("commit", earlier.build.commit, result.build.commit);
  require_same("seed", std::to_string(earlier.run.seed), std::to_string(result.run.seed));
  require_same("injected fault", earlier.run.injected_fault, result.run.injected_fault);
  require_same("--commit", earlier.run.commit, result.run.commit);
  // The new header will stand above the earlier cases too, so it must be true of them.
  const results::Result before{
      .build = earlier.build, .machine = earlier.machine, .run = earlier.run};
  for (const results::Difference& difference : results::differences({before}, {result}))
    require_same(difference.what.c_str(), difference.base, difference.now);
  result.run.started = earlier.run.started;

  std::set<Identity> to_run;
  for (const plan::Group& group : plan.groups) {
    for (const plan::PlannedCase& planned : group.cases) to_run.insert(identity_of(planned.spec));
  }
  for (results::CaseResult& finished : earlier.cases) {
    if (finished.status == results::Status::error && to_run.contains(identity_of(finished.spec)))
      continue;
    to_run.erase(identity_of(finished.spec));
    result.cases.push_back(std::move(finished));
  }
  for (plan::Group& group : plan.groups) {
    std::erase_if(group.cases, [&](const plan::PlannedCase& planned) {
      return !to_run.contains(identity_of(planned.spec));
    });
  }
  std::erase_if(plan.groups, [](const plan::Group& group) { return group.cases.empty(); });
}

}  // namespace portbench::cli
