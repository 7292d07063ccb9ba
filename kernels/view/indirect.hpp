#pragma once

#include <string>

#include "portbench/kernels/support/elementwise.hpp"

// What gather and scatter share: an array of 32-bit indices into a table. The `pattern` orders
// them, and `contention` of them name each element that is used.
namespace portbench::kernels {

inline Index contention_of(const bench::Case& wanted) {
  return std::stoll(wanted.params.at("contention"));
}

inline Pattern index_pattern(const bench::Case& wanted, std::uint64_t key) {
  return {.order = Permutation(wanted.params.at("pattern"), wanted.elements(), key),
          .sharing = contention_of(wanted)};
}

/// `table_passes` is how often each used element of the table must cross the memory bus.
inline bench::KernelSpec indirect_spec(const ArrayKernel& kernel, int table_passes) {
  bench::KernelSpec spec = array_spec(kernel);
  spec.ranks = {1};
  spec.params = {
      {"pattern", "the order of the indices", {"random"}, {"linear", "strided", "random"}},
      // Up to this many small integers add up exactly in a float.
      {"contention",
       "how many indices name each element",
       {"1"},
       {"1", "3", "32", "5000"},
       1 << 20}};
  adjust_traffic(spec, [table_passes](bench::Traffic& traffic, const bench::Case& wanted) {
    const Index used = (wanted.elements() + contention_of(wanted) - 1) / contention_of(wanted);
    const int bytes = bench::element_bytes(wanted.type);
    traffic.bytes = wanted.elements() * (4 + bytes) + used * bytes * table_passes;
  });
  add_obstacle(spec, [](const bench::Case& wanted) -> std::string {
    if (wanted.elements() > INT32_MAX)
      return "the indices have 32 bits, so the size must be below 2^31";
    return alignment_obstacle(wanted, 4);
  });
  return spec;
}

}  // namespace portbench::kernels
