#pragma once

#include "portbench/judge/judgement.hpp"
#include "portbench/results/result.hpp"

namespace portbench::validate {

/// How many cases of each kernel and of each group of named checks passed on each back end; then
/// the first failures, each with the command that repeats it.
render::Document validation_table(const results::Result& result);

/// Where no back end was chosen, it also answers for the GPUs that could not be used.
judge::Judgement judgement_of(const results::Result& result, judge::Policy policy);

}  // namespace portbench::validate
