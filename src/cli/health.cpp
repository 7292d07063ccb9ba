#include "portbench/health/health.hpp"
#include "portbench/accept/specification.hpp"
#include "portbench/base/numbers.hpp"
#include "portbench/base/text.hpp"
#include "portbench/cli/execution.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/cli/verdicts.hpp"

namespace portbench::cli {
namespace {

const std::vector<std::string> health_formats{"table", "json", "markdown", "junit"};
constexpr std::string_view decline_fault = "decline=";

Option option_for(const char* name, const std::string& help = "") {
  const plan::Key& key = *plan::find_key(name);
  return {key.flag().substr(2), std::string(key.placeholder),
          help.empty() ? std::string(key.help) : help};
}

/// The options that are keys of a config, as those. `--memory` is the size of the memory test.
plan::Entries entries_of(const Arguments& arguments) {
  std::map<std::string, std::vector<std::string>> flags;
  for (const auto& option : arguments.options)
    flags[base::replaced(option.first, "-", "_")] = arguments.texts(option.first);
  plan::Entries entries = plan::overridden(arguments.flags, plan::entries_from_flags(flags));
  if (arguments.has("memory")) entries["size"] = {arguments.all("memory").back()};
  return entries;
}

/// Takes the fault that only a burn-in has out of `entries`.
health::BurnIn read_burn_in(const Arguments& arguments, plan::Entries& entries) {
  health::BurnIn burn_in{arguments.option("duration", base::parse_seconds, 0.0)};
  const plan::Value* const fault = plan::single_value(entries, "inject_fault");
  if (fault == nullptr || !fault->text.starts_with(decline_fault)) return burn_in;
  burn_in.decline = base::to_number(fault->text.substr(decline_fault.size())).value_or(0);
  if (burn_in.decline <= 1 || burn_in.decline > 1e3 || burn_in.seconds == 0) {
    throw base::UsageError(
        "--inject-fault: decline needs --duration, and a factor above 1 and up to 1000");
  }
  entries.erase("inject_fault");
  return burn_in;
}

Runner health_runner(const health::BurnIn& burn_in, const plan::Plan& whole, cluster::Rank* rank) {
  const auto run = [burn_in, rank](const plan::Plan& plan, const bench::Catalog& catalog,
                                   const machine::Machine& machine,
                                   const measure::Listener& listener) {
    const auto phase = [&](const auto& work) {
      const auto bound =
          std::bind_front(work, std::cref(plan), std::cref(catalog), std::cref(machine));
      rank != nullptr ? rank->relay(bound, listener) : bound(listener);
    };
    phase(&health::examine);
    if (burn_in.seconds > 0) phase(std::bind_front(health::burn_in, burn_in));
    if (rank != nullptr) rank->run_network(plan, listener);
  };
  const auto timed = std::ranges::count_if(
      whole.groups, [](const plan::Group& group) { return group.sampling.samples != 0; });
  return {timed + burn_in.parts(whole), run, true};
}

ExitCode health(const Arguments& arguments, const bench::Catalog& catalog) {
  plan::Entries entries = entries_of(arguments);
  const health::BurnIn burn_in = read_burn_in(arguments, entries);
  const RunRequest request = read_health_request(arguments, entries, health_formats);
  std::optional<accept::Specification> specification;
  if (arguments.has("spec")) {
    specification = accept::read_specification(arguments.last("spec"));
    accept::fact_breaches({}, *specification);
  }
  const auto add_facts = [&](results::Result& result) {
    if (!specification) return;
    result.health->specification = specification->name;
    for (const machine::Machine& node :
         result.nodes.empty() ? std::vector{result.machine} : result.nodes) {
      for (const std::string& text : accept::fact_breaches(node, *specification))
        result.health->unmet.push_back({node.host, text});
    }
  };
  const auto start = [&] {
    results::Result result = start_result(request, catalog);
    result.health.emplace();
    if (burn_in.seconds > 0) result.health->burn_in_seconds = burn_in.seconds;
    if (burn_in.decline > 1) result.run.injected_fault = arguments.last("inject-fault");
    return result;
  };
  const auto make_plan = [&](const machine::Machine& machine, plan::Alignment alignment) {
    return health::make_health_plan(request.cases, catalog, machine::with_free_memory(machine),
                                    burn_in.part_seconds(), alignment);
  };
  const auto judge = [&](const results::Result& result) {
    return health::judgement_of(result, read_policy(arguments));
  };
  return launch(request,
                {start, make_plan, std::bind_front(health_runner, burn_in), judge, add_facts},
                catalog);
}

}  // namespace

Command health_command() {
  return {
      .name = "health",
      .summary = "Check that this machine is sound, or burn it in",
      .examples = {"health", "health --duration 1h --out burn-in.json",
                   "health --backend cuda --device 2 --strict"},
      .options =
          {{"duration", "TIME", "After the checks, burn all devices in for this long, such as 1h"},
           {"memory", "SIZE",
            "How much of each device's free memory to test, as in 50% or 4GiB (default: 95% on a "
            "GPU, 80% on the CPU)"},
           option_for("backend", "openmp for the CPU alone, cuda for the GPUs (default: both)"),
           option_for("device", "Check only these GPUs"),
           option_for("peak"),
           {"spec", "FILE", "Also require this specification's facts, such as the count of GPUs"},
           {"strict", "", "Exit with 5 even for a speed or a sensor that could not be judged"},
           allow_missing_option,
           {"mpi", "",
            "Under mpirun or srun: check all nodes and the network, best with one rank on each"},
           per_node_option,
           option_for("out", "The result file (default: a new name in results/)"),
           option_for("label"),
           option_for("seed"),
           option_for("timeout",
                      "End a case with an error after this long (default: 60 for a check, 301 for "
                      "others)"),
           option_for("inject_fault",
                      "As for run; or decline=FACTOR, a slowdown that grows over the burn-in")},
      .formats = health_formats,
      .run = health};
}

}  // namespace portbench::cli
