#include <algorithm>

#include "portbench/base/numbers.hpp"
#include "portbench/cli/command.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/cli/verdicts.hpp"
#include "portbench/compare/verdict.hpp"
#include "portbench/trend/trend_report.hpp"

namespace portbench::cli {
namespace {

const std::vector<std::string> trend_formats{"table", "json", "markdown", "html"};

trend::HistoryColumns read_columns(const Arguments& arguments) {
  const auto texts = [&](const char* option) {
    std::vector<std::string> all;
    for (const plan::Value& value : arguments.all(option)) all.push_back(value.text);
    return all;
  };
  const auto last = [&](const char* option) {
    return arguments.has(option) ? texts(option).back() : "";
  };
  return {last("time-column"), last("commit-column"), texts("name-column"), texts("value-column"),
          arguments.has("higher-is-better")};
}

ExitCode trend(const Arguments& arguments, const bench::Catalog& /*catalog*/) {
  const VerdictOutput output(arguments, arguments.flags, trend_formats);
  const double threshold =
      arguments.option("threshold", base::parse_share, compare::Policy{}.threshold);
  const auto recent = static_cast<std::size_t>(arguments.option(
      "fail-on-recent",
      [](const std::string& text) { return base::parse_count(text, 2, INT32_MAX); },
      std::int64_t{0}));

  trend::History history = trend::read_history(arguments.operands, read_columns(arguments));
  for (const std::string& note : history.notes) tell(note);
  const std::vector<trend::Trend> trends = trend::find_trends(std::move(history.series), threshold);
  for (const trend::Trend& each : trends) {
    if (each.has_failed()) tell(each.series.id + " failed in its latest run");
  }
  const bool written = output.write([&](const std::string& format, bool colour) {
    if (format == "json") return trend::trend_json(trends);
    if (format == "html") return trend::history_page(trends, threshold);
    return render(trend::trend_table(trends, threshold), format, colour);
  });
  if (!written) return ExitCode::could_not_run;
  const auto fails = [&](const trend::Trend& each) {
    return each.has_failed() || each.has_slowed(recent, threshold);
  };
  return recent > 0 && std::ranges::any_of(trends, fails) ? ExitCode::not_met : ExitCode::passed;
}

}  // namespace

Command trend_command() {
  return {
      .name = "trend",
      .summary = "Find the commits at which a series of stored results changed",
      .examples = {"trend nightly/ --fail-on-recent 5", "trend nightly/ --out history.html",
                   "trend throughput.csv --higher-is-better"},
      .operands = {{"FILE",
                    "Results, verdicts of gate, folders of them, or a CSV with time, commit and "
                    "metric columns",
                    Operand::Count::many}},
      .options =
          {{"threshold", "PERCENT", "The least change to report (default: 5%)"},
           {"higher-is-better", "", "All of the CSV's values are rates, whatever their names"},
           {"time-column", "NAME", "The CSV's column that orders the rows"},
           {"commit-column", "NAME", "The CSV's column of commits"},
           {"name-column", "NAME", "The CSV's column that names a row's series; may be repeated"},
           {"value-column", "NAME", "Read only this column of the CSV; may be repeated"},
           {"out", "FILE",
            "Also write the history to an .html, .json, .md or .txt file; may be repeated"},
           {"fail-on-recent", "N", "Exit with 1 if a series got slower within its last N runs"}},
      .formats = trend_formats,
      .run = trend};
}

}  // namespace portbench::cli
