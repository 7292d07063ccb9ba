#pragma once

#include <map>
#include <string>

#include "portbench/offers/standings.hpp"
#include "portbench/render/document.hpp"

namespace portbench::offers {

/// Of one node, by its label, in any one currency.
using Prices = std::map<std::string, double>;

render::Document page(const imports::Fleet& fleet, const Prices& prices,
                      const Weights& weights = {});

}  // namespace portbench::offers
