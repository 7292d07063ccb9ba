#pragma once

#include "portbench/judge/judgement.hpp"
#include "portbench/results/result.hpp"

namespace portbench::health {

inline constexpr judge::Titles titles{"Sound", "No fault found", "Not enough evidence",
                                      "Not sound"};

/// What the cases of a health check show, for each device of each host, with the gravest last.
/// An entry's group is its device.
judge::Judgement judgement_of(const results::Result& result, judge::Policy policy = {},
                              bool names_hosts = false);

render::Document health_table(const results::Result& result, const judge::Judgement& judgement);

/// Adds the verdict and the findings to the header of a result file.
void annotate(base::Json& header, const judge::Judgement& judgement);

}  // namespace portbench::health
