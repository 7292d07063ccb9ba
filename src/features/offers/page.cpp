#include "portbench/offers/page.hpp"

#include "portbench/offers/sections.hpp"

namespace portbench::offers {
Document page(const imports::Fleet& fleet, const Prices& prices, const Weights& weights) {
  const Subject subject{fleet, weights};
  Document page = answer(subject);
  for (const auto part : {versus_ratios, health_checks, burn_in, rooflines, cache_sweeps,
                          size_sweeps, thread_scaling, layouts_and_ranks, trait_costs})
    page.parts.push_back(part(subject));
  std::ranges::move(families(subject), std::back_inserter(page.parts));
  page.parts.insert(page.parts.end(), {fleet_spread(subject), portability(subject)});
  if (std::ranges::all_of(page.parts, [](const Document& part) { return part.charts.empty(); }))
    page.parts.push_back(all_cases(subject));
  page.parts.insert(page.parts.end(), {value_for_money(subject, prices), conditions(subject)});
  return page;
}

}  // namespace portbench::offers
