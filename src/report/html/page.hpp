#pragma once

#include <map>
#include <string>

#include "portbench/analysis/standings.hpp"
#include "portbench/analysis/trend.hpp"
#include "portbench/report/html/markup.hpp"

namespace portbench::report::html {

/// Of one node, by its label, in any one currency.
using Prices = std::map<std::string, double>;

/// One page that needs no other file and runs no script.
std::string page(const analysis::Fleet& fleet, const Prices& prices,
                 const analysis::Weights& weights = {});

/// The same kind of page for a history: a chart for each series, in their order.
std::string history_page(const std::vector<analysis::Trend>& trends, double threshold);

/// The whole document around `body`.
std::string document_with(const std::string& title, const Html& body);

}  // namespace portbench::report::html
