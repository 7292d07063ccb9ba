#pragma once

#include <span>
#include <string>

#include "portbench/kernels/backend/target.hpp"
#include "portbench/kernels/form/array_spec.hpp"

// Checks on the contents of a vector, and the axes that all its kernels share.
namespace portbench::kernels {

/// Rank 1, in f32 and f64, with `tuned` and the `std` baseline. The case is charged `host_copies`
/// times its elements on the host, and `device_copies` times in the back end's memory.
bench::KernelSpec vector_spec(const char* name, const char* summary, int host_copies,
                              int device_copies);

/// For a kernel that times the vector's host side.
void mark_host_only(bench::KernelSpec& spec);

/// Elements somewhere in a target's memory.
struct Stored {
  Target& target;
  ElementType type;
  const void* data;
  Index size;
};

/// The same length, and the same bits in each element. `expected` is on the host.
bench::Outcome compare_contents(const std::string& what, const Stored& actual,
                                const Stored& expected);

/// Stands for some elements whatever their order: one lost, doubled or changed gives another.
struct Fingerprint {
  Index count = 0;
  std::uint64_t sum = 0;

  bench::Outcome compare(const std::string& what, const Fingerprint& expected) const;
};

Fingerprint fingerprint_of(const Stored& elements);

/// Of those among the pattern's first `count` values that are below `limit`.
Fingerprint fingerprint_below(const Pattern& pattern, Index count, double limit);

}  // namespace portbench::kernels
