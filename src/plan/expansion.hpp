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
};

/// The product of those axes that the kernel has.
std::vector<Variant> variants_of(const Selection& selection, const bench::KernelSpec& kernel,
                                 const Site& site, const machine::Machine& machine);

void require_within_case_limit(std::size_t cases);

}  // namespace portbench::plan
