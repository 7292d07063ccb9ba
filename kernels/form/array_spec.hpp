#pragma once

#include <array>
#include <string>
#include <vector>

#include "portbench/bench/catalog.hpp"
#include "portbench/portable/traits.hpp"

namespace portbench::kernels {

/// The sets of traits that loops are compiled for, each with or without `unmanaged`. The library
/// takes any; each set here costs about a sixth of the kernels' build time.
inline constexpr std::array compiled_traits{Traits::none,    Traits::random_access,
                                            Traits::atomic,  Traits::restrict,
                                            Traits::aligned, Traits::restrict | Traits::aligned};

Traits traits_of(const bench::Case& wanted);

enum class Vendors { none, gpu, all };

/// The ranks that `static` is compiled for; none if `highest` is below `lowest`.
struct StaticRanks {
  int lowest = 1;
  int highest = 3;
};

inline constexpr StaticRanks no_static_ranks{1, 0};

/// Which view types a kernel's loops are compiled for.
struct ViewForms {
  bool has_inputs;
  bool has_outputs;
  StaticRanks ranks = no_static_ranks;
};

/// A kernel over arrays of one shape.
struct ArrayKernel {
  const char* name;
  const char* family;
  const char* summary;
  int inputs;  ///< arrays that are only read
  int outputs;
  int passes;             ///< how often a run reads or writes a whole array
  bool integers = false;  ///< it also takes i32 and u8
  Vendors vendors = Vendors::all;
  StaticRanks static_ranks = {};
  int flops = 0;               ///< for each element; 0 declares none
  int headline = 0;            ///< its place among the kernels that open a report; 0 is none
  bool mixes_layouts = false;  ///< it also takes the layout `mixed`, which `raw` does not

  constexpr ViewForms forms() const { return {inputs > 0, outputs > 0, static_ranks}; }
};

/// All layouts, ranks and traits, with the implementations `tuned`, `indexed`, `static`, `raw` and
/// the vendors'. A kernel narrows what it gets.
bench::KernelSpec array_spec(const ArrayKernel& kernel);

/// Adds a reason why a case may not exist, which is asked before the spec's others.
void add_obstacle(bench::KernelSpec& spec, std::function<std::string(const bench::Case&)> obstacle);

/// Changes what the spec counts so far.
void adjust_traffic(bench::KernelSpec& spec,
                    std::function<void(bench::Traffic&, const bench::Case&)> adjust);

/// Why no loop is compiled for the case's traits and rank, or nothing.
std::string view_obstacle(const ViewForms& forms, const bench::Case& wanted);

/// Why arrays with elements this wide cannot keep the case's `aligned` promise, or nothing.
std::string alignment_obstacle(const bench::Case& wanted, int element_bytes);

/// The distance between a rank-1 array's elements.
inline Index step_of(const bench::Case& wanted) { return wanted.layout == "stride" ? 2 : 1; }

/// The positions from the first element of an array of the case to its last.
std::int64_t array_span(const bench::Case& wanted);

/// What one array of the case takes, with its gaps and guard bands.
std::int64_t array_footprint_bytes(const bench::Case& wanted);

}  // namespace portbench::kernels
