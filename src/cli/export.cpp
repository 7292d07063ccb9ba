#include "portbench/cli/output.hpp"
#include "portbench/health/health.hpp"
#include "portbench/import/import.hpp"
#include "portbench/import/readers/google_benchmark.hpp"
#include "portbench/run/report.hpp"

namespace portbench::cli {
namespace {

ExitCode export_results(const Arguments& arguments, const bench::Catalog& /*catalog*/) {
  const std::string format = read_format(arguments.flags, result_formats);
  const auto read_rows = [](const std::string& text) {
    return base::choose("kind of row", text, {"repetition", "case"});
  };
  const bool row_a_case = arguments.option("rows", read_rows, std::string()) == "case";
  if (arguments.has("rows") && format != "gbench")
    throw base::UsageError("--rows applies to --format gbench");
  if (arguments.operands.size() > 1 && format != "p3")
    throw base::UsageError("only --format p3 joins several files");

  std::vector<results::Result> all;
  for (const std::string& file : arguments.operands) {
    if (!all.emplace_back(imports::import_result(file)).complete)
      tell(file + " holds an incomplete run");
    for (const std::string& part : all.back().unread)
      tell(fmt::format("not read: {}: {}", file, part));
    for (const std::string& note : all.back().notes) tell(fmt::format("{}: {}", file, note));
  }
  const judge::Judgement judgement =
      all.front().health ? health::judgement_of(all.front()) : run::judgement_of(all.front());
  if (arguments.has("compact")) {
    auto& cases = all.front().cases;
    std::erase_if(cases, [](const auto& each) { return each.status == results::Status::skipped; });
    for (results::CaseResult& each : cases) {
      if (each.seconds) each.seconds->drop_samples();
    }
  }
  if (format == "p3") {
    print(run::to_p3(all));
  } else if (row_a_case) {
    print(imports::to_google_benchmark(all.front(), false));
  } else {
    print(all.front(), judgement, format, arguments.has("verbose"));
  }
  return ExitCode::passed;
}

}  // namespace

Command export_command() {
  return {
      .name = "export",
      .summary = "Print a stored result, from portbench or another tool, in any format",
      .examples = {"export run.json --format csv", "export run.json --format gbench --rows case",
                   "export a100.json h200.json --format p3"},
      .operands = {{"FILE", "A result of portbench or of another tool; p3 takes several",
                    Operand::Count::many}},
      .options = {{"rows", "KIND",
                   "For gbench: a row for each repetition (the default), or for each case"},
                  {"compact", "", "Leave out the samples and the skipped cases"},
                  verbose_option},
      .formats = result_formats,
      .run = export_results};
}

}  // namespace portbench::cli
