#include "portbench/offers/page.hpp"

#include "portbench/offers/sections.hpp"

namespace portbench::offers {
std::string page(const imports::Fleet& fleet, const Prices& prices, const Weights& weights) {
  const Subject subject{fleet, weights};
  render::Html body;
  for (const auto part :
       {answer, versus_ratios, health_checks, rooflines, cache_sweeps, size_sweeps, thread_scaling,
        layouts_and_ranks, trait_costs, families, fleet_spread, portability})
    body += part(subject);
  if (body.source.find("<svg") == std::string::npos) body += all_cases(subject);
  body += value_for_money(subject, prices) + conditions(subject);
  return render::document_with("portbench report", body);
}

}  // namespace portbench::offers
