#pragma once

#include <cstdint>
#include <optional>

#include "portbench/plan/names.hpp"
#include "portbench/plan/size.hpp"

namespace portbench::plan {

/// How many times the last-level cache each array must be, for a case to measure the memory.
inline constexpr int cache_multiple = 4;

/// For a processor that does not tell its cache.
inline constexpr std::int64_t assumed_cache_bytes = std::int64_t{64} << 20U;

/// The memory that a case runs in.
struct Memory {
  std::int64_t total_bytes = 0;
  std::optional<std::int64_t> cache_bytes;
  std::optional<double> peak_bytes_per_second;
  bool on_gpu = false;
};

Memory memory_of(const Case& wanted, const Machine& machine);

/// Those of the device that the case runs on.
std::vector<machine::CacheLevel> reachable_caches(const Case& wanted, int threads,
                                                  const Machine& machine);

/// The sizes of a kernel that probes the caches: 4 KiB, doubling until it is well past the last.
std::vector<Size> cache_sweep(const Case& wanted, const KernelSpec& kernel, const Machine& machine);

/// Extents of about this many elements, that end as the kernel demands.
Extents extents_for(std::int64_t elements, int rank, const KernelSpec& kernel);

/// The size at which the case's largest array has the bytes of `elements` of the case's type. It
/// is `elements` unless that array is much larger than the size, as a sparse matrix is.
std::int64_t size_for_array(std::int64_t elements, const Case& wanted, const KernelSpec& kernel);

/// What `size` comes to for this case, whose rank is set. `auto` stays within `budget_bytes`.
Extents resolve_size(const Size& size, const Case& wanted, const KernelSpec& kernel,
                     const Memory& memory, std::optional<std::int64_t> budget_bytes);

}  // namespace portbench::plan
