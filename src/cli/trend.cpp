#include <algorithm>
#include <nlohmann/json.hpp>

#include "portbench/base/numbers.hpp"
#include "portbench/cli/verdicts.hpp"
#include "portbench/gate/repository.hpp"
#include "portbench/trend/trend.hpp"

namespace portbench::cli {
namespace {

/// What a report without --fail-on-recent calls recent.
constexpr std::int64_t usual_recent_runs = 30;

trend::Options read_trend_options(const Arguments& arguments) {
  if (arguments.has("higher-is-better") && arguments.has("lower-is-better"))
    throw base::UsageError(
        "--higher-is-better and --lower-is-better contradict each other; name single columns with "
        "--higher and --lower");
  const base::Better otherwise =
      arguments.has("lower-is-better") ? base::Better::lower : base::Better::unknown;
  return {arguments.last("time-column"),
          arguments.last("commit-column"),
          arguments.texts("name-column"),
          arguments.texts("value-column"),
          read_directions(arguments),
          arguments.has("higher-is-better") ? base::Better::higher : otherwise,
          gate::places_in_history};
}

ExitCode trend(const Arguments& arguments, const bench::Catalog& /*catalog*/,
               VerdictOutput& output) {
  const double threshold =
      arguments.option("threshold", base::parse_share, base::default_threshold);
  const auto read_count = [](const std::string& text) {
    return base::parse_count(text, 1, INT32_MAX);
  };
  const std::int64_t recent = arguments.option("fail-on-recent", read_count, usual_recent_runs);
  judge::Policy policy = read_policy(arguments);
  policy.only_reports = !arguments.has("fail-on-recent") && !policy.strict;
  const trend::History history =
      trend::read_history(arguments.operands, read_trend_options(arguments));
  const trend::Trends trends = trend::find_trends(history, threshold, recent, policy);
  return output.write(
      trends.judgement,
      [&](const std::string& format) {
        return format == "html" ? trend::trend_page(trends) : trend::trend_table(trends);
      },
      [&] { return trend::trend_json(trends); });
}

}  // namespace

Command trend_command() {
  return {
      .name = "trend",
      .summary = "Find the commits at which a series of stored results changed",
      .examples = {"trend nightly/ --fail-on-recent 5", "trend nightly/ --out history.html",
                   "trend throughput.csv --higher-is-better"},
      .operands = {{"FILE",
                    "Results, verdicts of gate, folders of them, or a CSV with a column of dates",
                    Operand::Count::many}},
      .options = policy_options(direction_options(
          {{"threshold", "PERCENT", "The least change to report (default: 5%)"},
           {"higher-is-better", "", "More is better in the CSV's columns whose units do not tell"},
           {"lower-is-better", "", "Less is better in the CSV's columns whose units do not tell"},
           {"time-column", "NAME", "The CSV's column that orders the rows"},
           {"commit-column", "NAME", "The CSV's column of commits"},
           {"name-column", "NAME", "The CSV's column that names a row's series; may be repeated"},
           {"value-column", "NAME", "Read only this column of the CSV; may be repeated"},
           {"fail-on-recent", "N",
            "Fail if a series got slower, failed or vanished within its last N runs"}})),
      .formats = verdict_formats,
      .run = with_verdict<trend>};
}

}  // namespace portbench::cli
