#pragma once

#include <array>
#include <string>
#include <vector>

#include "portbench/bench/catalog.hpp"
#include "portbench/portable/traits.hpp"

namespace portbench::kernels {

/// The sets of traits that benchmarks are compiled for. The library takes any; each set here costs
/// about a ninth of the kernels' build time.
inline constexpr std::array compiled_traits{
    Traits::none,
    Traits::unmanaged,
    Traits::random_access,
    Traits::atomic,
    Traits::restrict,
    Traits::aligned,
    Traits::unmanaged | Traits::random_access,
    Traits::unmanaged | Traits::atomic,
    Traits::restrict | Traits::aligned,
};

inline constexpr int max_static_rank = 3;

Traits traits_of(const bench::Case& wanted);

/// A kernel over arrays of one shape.
struct ArrayKernel {
  const char* name;
  const char* family;
  const char* summary;
  int inputs;  ///< arrays that are only read
  int outputs;
  int passes;  ///< how often a run reads or writes a whole array
  bool integers = false;  ///< it also takes i32 and u8
  bool in_cblas = true;   ///< cuBLAS and CUB have every operation
};

/// All layouts, ranks and traits, with the implementations `tuned`, `indexed`, `static`, `raw` and
/// the vendors'.
bench::KernelSpec array_spec(const ArrayKernel& kernel);

/// What one array of the case takes, with its gaps and guard bands.
std::int64_t array_footprint_bytes(const bench::Case& wanted);

}  // namespace portbench::kernels
