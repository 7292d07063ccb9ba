#pragma once

#include <string>
#include <vector>

#include "portbench/bench/case.hpp"
#include "portbench/render/document.hpp"

namespace portbench::run {

/// Puts the axes of `cases`, one for each of the document's rows, before its columns. Axes that do
/// not vary go to the heading. If the rest would not fit the page, parameters go below their
/// rows, and then the outer axes become sections. `ranks` says where each case of an MPI job ran.
/// Returns whether each axis that varies got a column.
bool add_axes(render::Document& document, const std::vector<const bench::Case*>& cases,
              const std::vector<std::string>& ranks = {});

}  // namespace portbench::run
