#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "portbench/kernels/form/state.hpp"

namespace portbench::kernels {

/// A kernel's function for one element type, with the back ends that it was compiled for.
struct KernelFunction {
  KernelFunction() = default;

  template <class Exec>
  KernelFunction(void (*function)(KernelStateOn<Exec>&))
      : declare([function](CaseDeclaration& declaration) {
          KernelStateOn<Exec> state(declaration);
          function(state);
        }) {
    for (const char* name : backend_names(static_cast<const Exec*>(nullptr)))
      backends.emplace_back(name);
  }

  template <class Result, class... Arguments>
  KernelFunction(Result (* /*function*/)(Arguments...)) {
    static_assert(sizeof(Result*) == 0, "a kernel's function is void NAME(KernelState& state)");
  }

  std::function<void(CaseDeclaration&)> declare;
  std::vector<std::string> backends;
};

/// What holds for all cases of a kernel. Designated initialisers must keep this order.
struct KernelDeclaration {
  std::string name;
  std::string summary;
  std::string family = "own";
  std::vector<int> ranks = {1};  ///< the first is the default; with none, the kernel has no size
  std::vector<std::string> layouts = bench::layout_names;  ///< only `right` for dense pointers
  std::vector<Index> last_extents;  ///< if the kernel dictates them, as for 3x3 blocks
  /// The size that `auto` means, and the largest that `validate` chooses. By default `auto` makes
  /// the largest array four times the cache.
  std::optional<Index> auto_size;
  bool special_values = false;  ///< `validate` also mixes zeros, infinities and NaN into its inputs
  std::optional<bench::Merit> merit;  ///< by default bytes a second, or items if it moves no bytes
  std::optional<int> headline;        ///< its place among the kernels that open a report
  bool times_host = false;            ///< the host does the timed work, even on a GPU back end

  // The function for each type that `--type` may name, or one for a kernel without that axis.
  KernelFunction f32;
  KernelFunction f64;
  KernelFunction i32;
  KernelFunction u8;
  KernelFunction untyped;

  std::optional<bench::Probe> probe;  ///< if it finds the limit of one part of the machine
};

/// Adds a kernel for the back ends that this source is being compiled for. It calls each function
/// once to learn its parameters and implementations, and throws UsageError for a mistake.
void add(bench::Catalog& catalog, const KernelDeclaration& kernel);

}  // namespace portbench::kernels
