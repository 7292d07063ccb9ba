#pragma once

#include <map>
#include <string>

#include "portbench/analysis/fleet.hpp"

namespace portbench::report::html {

/// Of one node, by its label, in any one currency.
using Prices = std::map<std::string, double>;

/// One page that needs no other file and runs no script.
std::string page(const analysis::Fleet& fleet, const Prices& prices);

}  // namespace portbench::report::html
