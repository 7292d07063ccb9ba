#pragma once

#include <optional>
#include <string>
#include <vector>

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

  Case case_of(const std::string& kernel) const {
    return {.kernel = kernel, .backend = backend->name, .threads = threads, .device = device};
  }
};

std::vector<Site> sites_of(const Selection& selection, const Catalog& catalog,
                           const Machine& machine);

/// A case without its implementation and id.
struct Variant {
  Case spec;
  bool by_extents = false;
  bench::Fault planted;
  /// Set for a large trial: only these run it, and only if it fits in memory.
  Names impls;
  bool size_is_free = false;  ///< the user left it to us
};

/// The product of those axes that the kernel has.
std::vector<Variant> variants_of(const Selection& selection, const KernelSpec& kernel,
                                 const Site& site, const Machine& machine);

/// The ranks asked for, else `otherwise`. A kernel with one rank lacks the axis.
std::vector<int> ranks_of(const Selection& selection, const KernelSpec& kernel,
                          const std::vector<int>& otherwise);

/// Why the kernel has no implementation or type of this name here, or nothing if it does.
std::string mismatch(const KernelSpec& kernel, const Case& wanted);

/// Why this combination of the kernel's axes does not exist, or nothing if it does.
std::string obstacle(const KernelSpec& kernel, const Case& wanted);

/// For a case from another build's plan: a parameter or value that the kernel lacks, or nothing.
std::string unknown_parameter(const KernelSpec& kernel, const Case& wanted);

/// For a kernel that probes NUMA, the nodes that its parameter can name here. Otherwise `values`.
Names nodes_or(const Names& values, const KernelSpec& kernel, const bench::Parameter& param,
               const Machine& machine);

/// Which NUMA node the case names and the machine lacks, or nothing.
std::string absent_node(const KernelSpec& kernel, const Case& wanted, const Machine& machine);

void require_within_case_limit(std::size_t cases);

}  // namespace portbench::plan
