#pragma once

#include "portbench/portable/backend/host/host.hpp"

// A loop around an application's body is compiled for several instruction sets, and takes the
// widest that the processor has. PORTBENCH_CLONES would do that, but crashes GCC 13 on some
// lambdas.
namespace portbench::detail {

/// The x86-64 level of the CPU's loops: 4 with AVX-512, 3 with AVX2, and else 0.
inline int instruction_level() {
#ifdef PORTBENCH_HAS_CLONES
  return __builtin_cpu_supports("x86-64-v4") ? 4 : (__builtin_cpu_supports("x86-64-v3") ? 3 : 0);
#else
  return 0;
#endif
}

// `restrict` tells the compiler that the loop's stores leave the body's views alone.
template <class Loop, class Range, class Body>
auto loop_by_default(const Range& range, Share share, const Body& __restrict__ body) {
  return Loop::run(range, share, body);
}

#ifdef PORTBENCH_HAS_CLONES
template <class Loop, class Range, class Body>
__attribute__((target("arch=x86-64-v3"))) auto loop_with_avx2(const Range& range, Share share,
                                                              const Body& __restrict__ body) {
  return Loop::run(range, share, body);
}

template <class Loop, class Range, class Body>
__attribute__((target("arch=x86-64-v4"))) auto loop_with_avx512(const Range& range, Share share,
                                                                const Body& __restrict__ body) {
  return Loop::run(range, share, body);
}
#endif

/// Gives `Loop::run(range, share, body)`, which must be always inlined.
template <class Loop, class Range, class Body>
auto run_loop(const Range& range, Share share, const Body& body) {
#ifdef PORTBENCH_HAS_CLONES
  const int level = instruction_level();
  if (level == 4) return loop_with_avx512<Loop>(range, share, body);
  if (level == 3) return loop_with_avx2<Loop>(range, share, body);
#endif
  return loop_by_default<Loop>(range, share, body);
}

/// The same for a loop that is written in vectors. It gets their width in bytes.
template <template <int> class Loop, class Range, class Body>
auto run_vector_loop(const Range& range, Share share, const Body& body) {
#ifdef PORTBENCH_HAS_CLONES
  const int level = instruction_level();
  if (level == 4) return loop_with_avx512<Loop<64>>(range, share, body);
  if (level == 3) return loop_with_avx2<Loop<32>>(range, share, body);
#endif
  return loop_by_default<Loop<16>>(range, share, body);
}

}  // namespace portbench::detail
