#pragma once

#include <string>

#include "portbench/compare/verdict.hpp"
#include "portbench/render/document.hpp"

namespace portbench::compare {

/// With `brief`, for a pull request, a long list of cases that are fine is only counted.
render::Document comparison_table(const Comparison& comparison, bool brief);
std::string comparison_json(const Comparison& comparison);
std::string comparison_junit(const Comparison& comparison);

}  // namespace portbench::compare
