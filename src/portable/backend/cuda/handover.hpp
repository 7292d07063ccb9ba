#pragma once

#include <cstdint>

#include "portbench/portable/config.hpp"

// The device side of backend/host/handover.hpp, which holds the contracts.
namespace portbench::detail::native {

// __threadfence() is sequentially consistent, which nothing here needs. A fence that only acquires
// does not wait for the thread's earlier writes.
#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ >= 13
PORTBENCH_FUNCTION void before_giving() { asm volatile("fence.release.gpu;" ::: "memory"); }
PORTBENCH_FUNCTION void after_taking() { asm volatile("fence.acquire.gpu;" ::: "memory"); }
#else
PORTBENCH_FUNCTION void before_giving() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }
PORTBENCH_FUNCTION void after_taking() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }
#endif

PORTBENCH_FUNCTION std::uint64_t load_word(const std::uint64_t* word) {
  std::uint64_t value = 0;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(word));
  return value;
}

/// Where the compiler knows that a word is in global memory, an atomic whose result nobody reads
/// does not wait for one.
PORTBENCH_FUNCTION unsigned long long* global_word(std::uint64_t* word) {
  __builtin_assume(__isGlobal(word));
  return reinterpret_cast<unsigned long long*>(word);
}

PORTBENCH_FUNCTION std::uint64_t add_to_word(std::uint64_t* word, std::uint64_t amount) {
  return atomicAdd(global_word(word), amount);
}

PORTBENCH_FUNCTION std::uint64_t set_bits(std::uint64_t* word, std::uint64_t bits) {
  return atomicOr(global_word(word), bits);
}

PORTBENCH_FUNCTION std::uint64_t clear_bits(std::uint64_t* word, std::uint64_t bits) {
  return atomicAnd(global_word(word), ~bits);
}

PORTBENCH_FUNCTION std::uint64_t replace_word(std::uint64_t* word, std::uint64_t expected,
                                              std::uint64_t wanted) {
  return atomicCAS(global_word(word), expected, wanted);
}

}  // namespace portbench::detail::native
