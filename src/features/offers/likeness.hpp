#pragma once

#include <string>

#include "portbench/offers/platforms.hpp"

// Whether two figures of one case can stand side by side.
namespace portbench::offers {

/// Rates over different sizes compare only if both stream through memory, past any cache.
bool is_same_work(const Figure& a, const Figure& b);

/// The size of its work, such as "2 GiB arrays"; a range if its runs differ.
std::string size_text(const Figure& figure);

/// Empty if portbench checked the answers behind all its runs, and else who measured it.
std::string check_text(const Figure& figure);

}  // namespace portbench::offers
