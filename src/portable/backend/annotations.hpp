#pragma once

/// PORTBENCH_FUNCTION marks a function that kernels may call; PORTBENCH_LAMBDA opens a loop body.
/// PORTBENCH_RARE_FUNCTION is a function that is kept out of its callers.
#ifdef __CUDACC__
#define PORTBENCH_FUNCTION __host__ __device__ __forceinline__
#define PORTBENCH_RARE_FUNCTION __host__ __device__ inline __noinline__
#define PORTBENCH_LAMBDA [=] __host__ __device__
#else
#define PORTBENCH_FUNCTION inline __attribute__((always_inline))
#define PORTBENCH_RARE_FUNCTION inline __attribute__((noinline))
#define PORTBENCH_LAMBDA [=]
#endif

/// Unrolls a loop over dimensions, so that small index arrays stay in registers.
#if defined(__CUDA_ARCH__)
#define PORTBENCH_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define PORTBENCH_UNROLL
#else
#define PORTBENCH_UNROLL _Pragma("GCC unroll 8")
#endif

/// Compiles a plain function for several instruction sets, and picks one when the program starts.
/// No exception may leave it. Clang cannot clone templates, ThreadSanitizer crashes in the
/// resolvers, and a build for AddressSanitizer has no use for speed.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) && \
    !defined(__SANITIZE_ADDRESS__) && !defined(__CUDA_ARCH__)
#define PORTBENCH_CLONES \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define PORTBENCH_CLONES
#endif
