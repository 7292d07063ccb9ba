#include <optional>

#include "portbench/cli/commands.hpp"
#include "portbench/cli/execution.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/measure/interrupt.hpp"
#include "portbench/measure/validation.hpp"
#include "portbench/report/validation_table.hpp"

namespace portbench::cli {

ExitCode validate_command(const Arguments& arguments, const bench::Catalog& catalog) {
  const plan::Validation depth{arguments.switches.contains("deep"),
                               arguments.switches.contains("self-test")};
  const plan::Request request = arguments.input.empty()
                                    ? plan::Request{arguments.flags}
                                    : plan::make_request(arguments.input, arguments.flags);
  const std::string format = read_format(request.front(), result_formats);
  const plan::Value* const out = output_file(request);
  results::Result result = start_result(arguments, request);
  if (depth.self_test && !result.run.injected_fault.empty()) {
    throw bench::UsageError("--self-test plants its own faults; leave --inject-fault out");
  }
  if (depth.self_test) result.self_test.emplace();
  const plan::Plan plan = plan::make_validation_plan(request, catalog, result.machine, depth);

  measure::catch_interrupts();
  std::optional<results::ResultStore> store;
  if (out != nullptr) store.emplace(out->text).set_aside_unfinished();
  const int signal =
      execute(plan, catalog, result, [&](const plan::Group& group, results::CaseResult finished) {
        measure::record_trial(result, group, std::move(finished), plan.settings);
      });
  const bool saved = !store || save(*store, result);
  const bool printed = attempt([&] {
    if (format == "table" || format == "markdown") {
      print(report::validation_table(result), format);
    } else {
      print(result, format);
    }
  });
  return final_exit_code(result, signal, saved && printed);
}

}  // namespace portbench::cli
