#include "portbench/base/interrupt.hpp"
#include "portbench/cli/execution.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/cli/verdicts.hpp"
#include "portbench/measure/validation.hpp"
#include "portbench/validate/validation_table.hpp"

namespace portbench::cli {
namespace {

const std::vector<std::string> validation_formats{"table", "json", "csv", "markdown", "junit"};

ExitCode validate(const Arguments& arguments, const bench::Catalog& catalog) {
  const plan::Validation depth{arguments.has("deep"), arguments.has("self-test")};
  const RunRequest request = read_validation_request(arguments, catalog, validation_formats);
  const std::string& format = request.format;
  results::Result result = start_result(request, catalog);
  if (depth.self_test && !result.run.injected_fault.empty()) {
    throw base::UsageError("--self-test plants its own faults; leave --inject-fault out");
  }
  if (depth.self_test) result.self_test.emplace();
  const plan::Plan plan = plan::make_validation_plan(request.cases, catalog, result.machine, depth);

  base::catch_interrupts();
  std::optional<results::ResultStore> store;
  if (request.out) store.emplace(*request.out).set_aside_unfinished();
  const auto record = [&](const plan::Group& group, results::CaseResult finished) {
    measure::record_trial(result, group, std::move(finished), plan.settings);
  };
  const int signal = execute(plan, catalog, result, {plan.case_count()}, record);
  judge::Judgement judgement = validate::judgement_of(result, read_policy(arguments));
  judgement.signal = signal;
  const bool saved = !store || save(*store, result, verdict_in(result, judgement));
  const bool printed = attempt([&] {
    if (format == "json") return print(results::to_json(result, verdict_in(result, judgement)));
    if (format != "table" && format != "markdown") return print(result, judgement, format);
    print(judgement.heading(validate::validation_table(result)), format);
  });
  return exit_code_of(judgement, saved && printed);
}

}  // namespace

Command validate_command() {
  return {.name = "validate",
          .summary = "Check answers on awkward shapes and values, without timing",
          .examples = {"validate --backend cuda", "validate --self-test"},
          .operands = {config_operand},
          .selects = plan::Key::Use::validation,
          .options = {{"deep", "", "Add more combinations, and sizes past 2^31 and 2^32 elements"},
                      {"self-test", "", "Plant wrong answers, and count how many the checks catch"},
                      allow_missing_option},
          .formats = validation_formats,
          .run = validate};
}

}  // namespace portbench::cli
