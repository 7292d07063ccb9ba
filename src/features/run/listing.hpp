#pragma once

#include <string>
#include <vector>

#include "portbench/bench/catalog.hpp"
#include "portbench/render/document.hpp"
#include "portbench/results/result.hpp"

// What there is to run, before anything has run.
namespace portbench::run {

/// A case that will run has the status `unchecked` here.
render::Document plan_table(const std::vector<results::CaseResult>& planned);
std::string plan_json(const std::vector<results::CaseResult>& planned);

render::Document kernel_table(const bench::Catalog& catalog);
std::string kernel_json(const bench::Catalog& catalog);

/// From the names and descriptions of configs.
std::string config_json(const std::vector<render::Fact>& configs);

render::Document device_table(const machine::Machine& machine, const bench::Catalog& catalog);
std::string device_json(const machine::Machine& machine, const bench::Catalog& catalog);

}  // namespace portbench::run
