#include "portbench/analysis/compare.hpp"

#include <fmt/format.h>

#include <future>

#include "portbench/cli/verdicts.hpp"
#include "portbench/plan/numbers.hpp"
#include "portbench/results/import.hpp"

namespace portbench::cli {
namespace {

ExitCode compare(const Arguments& arguments, const bench::Catalog& /*catalog*/) {
  const analysis::Policy policy = read_policy(
      arguments, arguments.option("threshold", plan::parse_share, analysis::Policy{}.threshold));
  const double noise = arguments.option("noise", plan::parse_share, analysis::default_noise);
  const VerdictOutput output(arguments, arguments.flags);
  const std::string& base_path = arguments.operands[0];
  const std::string& new_path = arguments.operands[1];

  auto reading = std::async(std::launch::async, results::import_results, new_path);
  const std::vector<results::Result> base = results::import_results(base_path);
  const std::vector<results::Result> now = reading.get();
  analysis::Comparison comparison = bench::at_place(
      base_path + " and " + new_path, [&] { return analysis::compare(base, now, policy, noise); });
  const auto name = [](const std::string& path, std::size_t files) {
    return files > 1 ? fmt::format("{} ({} files)", path, files) : path;
  };
  comparison.base_name = name(base_path, base.size());
  comparison.new_name = name(new_path, now.size());
  return conclude(comparison, output);
}

}  // namespace

Command compare_command() {
  return {
      .name = "compare",
      .summary = "Judge stored results, ours or Google Benchmark's",
      .examples = {"compare before.json after.json",
                   "compare main-runs/ branch-runs/ --format markdown"},
      .operands = {{"BASE", "A result file, or a folder of repeated runs"}, {"NEW", "The same"}},
      .options =
          policy_options({{"threshold", "PERCENT", "The least slowdown that fails (default: 5%)"},
                          {"noise", "PERCENT",
                           "What to allow where a side has under 3 processes (default: 30%)"}}),
      .formats = verdict_formats,
      .run = compare};
}

}  // namespace portbench::cli
