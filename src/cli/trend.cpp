#include <algorithm>

#include "portbench/analysis/verdict.hpp"
#include "portbench/cli/command.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/plan/numbers.hpp"
#include "portbench/report/trends.hpp"

namespace portbench::cli {
namespace {

ExitCode trend(const Arguments& arguments, const bench::Catalog& /*catalog*/) {
  const std::string format = read_format(arguments.flags, listing_formats);
  const double threshold =
      arguments.option("threshold", plan::parse_share, analysis::Policy{}.threshold);
  const auto recent = static_cast<std::size_t>(arguments.option(
      "fail-on-recent",
      [](const std::string& text) { return plan::parse_count(text, 2, INT32_MAX); },
      std::int64_t{0}));

  results::History history = results::read_history(arguments.operands);
  for (const std::string& note : history.notes) tell(note);
  for (results::Series& series : history.series)
    series.higher_is_better = !series.is_seconds && arguments.has("higher-is-better");
  const std::vector<analysis::Trend> trends =
      analysis::find_trends(std::move(history.series), threshold);
  for (const analysis::Trend& each : trends) {
    if (each.has_failed()) tell(each.series.id + " failed in its latest run");
  }
  if (format == "json") {
    print(report::trend_json(trends));
  } else {
    print(report::trend_table(trends, threshold), format);
  }
  const auto fails = [&](const analysis::Trend& each) {
    return each.has_failed() || each.has_slowed(recent, threshold);
  };
  return recent > 0 && std::ranges::any_of(trends, fails) ? ExitCode::not_met : ExitCode::passed;
}

}  // namespace

Command trend_command() {
  return {
      .name = "trend",
      .summary = "Find where a history changed",
      .examples = {"trend nightly/ --fail-on-recent 5", "trend throughput.csv --higher-is-better"},
      .operands = {{"FILE",
                    "Result files, folders of them, or a CSV with time, commit and metric columns",
                    Operand::Count::many}},
      .options = {{"threshold", "PERCENT", "The least change to report (default: 5%)"},
                  {"higher-is-better", "", "The CSV's metrics are rates, not times"},
                  {"fail-on-recent", "N",
                   "Exit with 1 if a series got slower within its last N runs"}},
      .formats = listing_formats,
      .run = trend};
}

}  // namespace portbench::cli
