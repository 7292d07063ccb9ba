#pragma once

#include "portbench/render/document.hpp"
#include "portbench/results/result.hpp"

namespace portbench::validate {

/// How many cases of each kernel and of each group of named checks passed on each back end; then
/// the first failures, each with the command that repeats it.
render::Document validation_table(const results::Result& result);

}  // namespace portbench::validate
