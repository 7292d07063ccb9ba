#pragma once

#include "portbench/portable/backend/host/host.hpp"

// A timed loop is compiled for several instruction sets, and takes the widest that the processor
// has. PORTBENCH_CLONES would do that, but it ends the program at an exception, crashes GCC 13 on
// some lambdas, and is missing in Clang. A program that is compiled for AVX2 or more keeps its own
// choice, and one for a sanitizer has no use for speed.
#if defined(__x86_64__) && !defined(__AVX2__) && !defined(__SANITIZE_THREAD__) && \
    !defined(__SANITIZE_ADDRESS__) && !defined(__CUDA_ARCH__) &&                  \
    !(defined(__clang__) && __clang_major__ < 18)
#define PORTBENCH_HAS_LEVELS
#endif

namespace portbench::detail {

/// The x86-64 level of the CPU's loops: 4 with AVX-512, 3 with AVX2, and else 0.
inline int instruction_level() {
#if defined(PORTBENCH_HAS_LEVELS)
  return __builtin_cpu_supports("x86-64-v4") ? 4 : (__builtin_cpu_supports("x86-64-v3") ? 3 : 0);
#elif defined(__AVX512F__)
  return 4;
#elif defined(__AVX2__)
  return 3;
#else
  return 0;
#endif
}

/// `Function` must be always inlined.
template <auto Function>
struct AtEachLevel;

template <class Result, class... Parameters, Result (*Function)(Parameters...)>
struct AtEachLevel<Function> {
  __attribute__((noinline)) static Result by_default(Parameters... arguments) {
    return Function(arguments...);
  }

#ifdef PORTBENCH_HAS_LEVELS
  __attribute__((target("arch=x86-64-v3"))) static Result with_avx2(Parameters... arguments) {
    return Function(arguments...);
  }

  __attribute__((target("arch=x86-64-v4"))) static Result with_avx512(Parameters... arguments) {
    return Function(arguments...);
  }
#endif
};

/// Gives `Function(arguments...)`, with the widest instructions.
template <auto Function, class... Arguments>
inline __attribute__((always_inline)) auto run_widest(const Arguments&... arguments) {
#ifdef PORTBENCH_HAS_LEVELS
  const int level = instruction_level();
  if (level == 4) return AtEachLevel<Function>::with_avx512(arguments...);
  if (level == 3) return AtEachLevel<Function>::with_avx2(arguments...);
#endif
  return AtEachLevel<Function>::by_default(arguments...);
}

// `restrict` tells the compiler that the loop's stores leave the body's views alone.
template <class Loop, class Range, class Body>
auto loop_by_default(const Range& range, Share share, const Body& __restrict__ body) {
  return Loop::run(range, share, body);
}

#ifdef PORTBENCH_HAS_LEVELS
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
#ifdef PORTBENCH_HAS_LEVELS
  const int level = instruction_level();
  if (level == 4) return loop_with_avx512<Loop>(range, share, body);
  if (level == 3) return loop_with_avx2<Loop>(range, share, body);
#endif
  return loop_by_default<Loop>(range, share, body);
}

// GCC drops these attributes from an alias in a template.
// NOLINTBEGIN(modernize-use-using)
template <class T, int Bytes>
struct VectorOf {
  typedef T Type __attribute__((vector_size(Bytes)));
  typedef T InMemory __attribute__((vector_size(Bytes), aligned(sizeof(T)), may_alias));
  static constexpr Index lanes = Bytes / sizeof(T);
};
// NOLINTEND(modernize-use-using)

#if defined(__AVX512F__)
inline constexpr int default_vector_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int default_vector_bytes = 32;
#else
inline constexpr int default_vector_bytes = 16;
#endif

/// The same for a loop that is written in vectors. It gets their width in bytes.
template <template <int> class Loop, class Range, class Body>
auto run_vector_loop(const Range& range, Share share, const Body& body) {
#ifdef PORTBENCH_HAS_LEVELS
  const int level = instruction_level();
  if (level == 4) return loop_with_avx512<Loop<64>>(range, share, body);
  if (level == 3) return loop_with_avx2<Loop<32>>(range, share, body);
#endif
  return loop_by_default<Loop<default_vector_bytes>>(range, share, body);
}

}  // namespace portbench::detail
