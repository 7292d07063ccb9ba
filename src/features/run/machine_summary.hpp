#pragma once

#include <vector>

#include "portbench/render/document.hpp"
#include "portbench/results/result.hpp"

namespace portbench::run {

/// The machine and the build in a few lines. Identical GPUs share one.
std::vector<render::Fact> machine_summary(const machine::Machine& machine,
                                          const results::Build& build);

/// The same, with a warning if the result was made with an injected fault.
std::vector<render::Fact> result_facts(const results::Result& result);

/// "PCIe Gen 5 x16", or nothing if that is unknown.
std::string link_text(const machine::PcieLink& link);

}  // namespace portbench::run
