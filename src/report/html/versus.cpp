#include "portbench/bench/axis.hpp"
#include "portbench/report/case_table.hpp"
#include "portbench/report/html/sections.hpp"

namespace portbench::report::html {

Html versus_ratios(const Subject& subject) {
  constexpr std::size_t most_ratios = 100;
  std::vector<std::vector<Html>> rows;
  for (const analysis::Reading& reading : subject.fleet.readings()) {
    const results::CaseResult& result = *reading.result;
    if (!result.vs || !result.seconds) continue;
    const std::string value = bench::axis_value(result.spec, result.vs->axis);
    if (value == result.vs->first) continue;
    rows.push_back({text(analysis::describe(result) + " on " + result.spec.backend),
                    text(reading.host() + " " + reading.device_name()),
                    text(result.vs->axis + " " + value + " over " + result.vs->first),
                    text(versus_text(result))});
  }
  if (rows.empty()) return {};
  const bool is_cut = rows.size() > most_ratios;
  if (is_cut) rows.resize(most_ratios);
  return section(
      "What each choice costs",
      std::string(
          "These cases were sampled in turn with the first value of an axis. Each ratio compares "
          "the times for equal work, and has a 95% confidence interval. Above 1 is slower.") +
          (is_cut ? " Further rows are left out." : ""),
      table({"Case", "Device", "Compares", "Ratio"}, rows));
}

}  // namespace portbench::report::html
