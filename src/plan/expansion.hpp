#pragma once

#include <optional>
#include <string>
#include <vector>

#include "portbench/machine/machine.hpp"
#include "portbench/plan/selection.hpp"

// The product of a selection's axes.
namespace portbench::plan {

/// Where cases run. Consecutive cases of one site can share a worker.
struct Site {
  const bench::BackendSpec* backend;
  std::optional<int> threads;
  std::optional<int> device;
  bool named;            ///< asked for by name, not through `all`
  std::string obstacle;  ///< the back end's name and why it is unavailable; empty if it is not
};

std::vector<Site> sites_of(const Selection& selection, const bench::Catalog& catalog,
                           const machine::Machine& machine);

/// A case without its implementation and id.
struct Variant {
  bench::Case spec;
  bool by_extents = false;
  bench::Fault planted;
  /// Set for a large trial: only these run it, and only if it fits in memory.
  std::vector<std::string> impls;
  bool size_is_free = false;  ///< the user left it to us
};

/// The product of those axes that the kernel has.
std::vector<Variant> variants_of(const Selection& selection, const bench::KernelSpec& kernel,
                                 const Site& site, const machine::Machine& machine);

/// The ranks asked for, else `otherwise`. A kernel with one rank lacks the axis.
std::vector<int> ranks_of(const Selection& selection, const bench::KernelSpec& kernel,
                          const std::vector<int>& otherwise);

/// Why the kernel has no implementation or type of this name here, or nothing if it does.
std::string mismatch(const bench::KernelSpec& kernel, const bench::Case& wanted);

/// Why this combination of the kernel's axes does not exist, or nothing if it does.
std::string obstacle(const bench::KernelSpec& kernel, const bench::Case& wanted);

/// For a case from another build's plan: a parameter or value that the kernel lacks, or nothing.
std::string unknown_parameter(const bench::KernelSpec& kernel, const bench::Case& wanted);

/// For a kernel that probes NUMA, the nodes that its parameter can name here. Otherwise `values`.
std::vector<std::string> nodes_or(const std::vector<std::string>& values,
                                  const bench::KernelSpec& kernel, const bench::Parameter& param,
                                  const machine::Machine& machine);

/// Which NUMA node the case names and the machine lacks, or nothing.
std::string absent_node(const bench::KernelSpec& kernel, const bench::Case& wanted,
                        const machine::Machine& machine);

void require_within_case_limit(std::size_t cases);

}  // namespace portbench::plan
