#include "portbench/bench/axis.hpp"
#include "portbench/offers/sections.hpp"
#include "portbench/run/case_table.hpp"

namespace portbench::offers {

Document versus_ratios(const Subject& subject) {
  constexpr std::size_t most_ratios = 100;
  Rows rows;
  for (const imports::Reading& reading : subject.fleet.readings()) {
    const results::CaseResult& result = *reading.result;
    if (!result.vs || !result.seconds) continue;
    const std::string value = bench::axis_value(result.spec, result.vs->axis);
    if (value == result.vs->first) continue;
    rows.push_back({{results::describe(result) + " on " + result.spec.backend},
                    {reading.host() + " " + reading.device_name()},
                    {result.vs->axis + " " + value + " over " + result.vs->first},
                    {run::versus_text(result)}});
  }
  if (rows.empty()) return {};
  const bool is_cut = rows.size() > most_ratios;
  if (is_cut) rows.resize(most_ratios);
  return render::section(
      "What each choice costs",
      std::string(
          "These cases were sampled in turn with the first value of an axis. Each ratio compares "
          "the times for equal work, and has a 95% confidence interval. Above 1 is slower.") +
          (is_cut ? " Further rows are left out." : ""),
      {}, {render::table({"Case", "Device", "Compares", "Ratio"}, rows)});
}

}  // namespace portbench::offers
