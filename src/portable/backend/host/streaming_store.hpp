#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__SSE2__) && !defined(__CUDA_ARCH__)
#define PORTBENCH_STREAMING_STORES
#include <emmintrin.h>
#elif defined(__aarch64__) && !defined(__CUDA_ARCH__)
#include <arm_neon.h>
#endif

namespace portbench::detail {

inline constexpr std::size_t cache_line_bytes = 64;

/// Writes one aligned cache line without reading it first, and without keeping it in the cache.
/// SSE2 is enough: on an Ice Lake Xeon four narrow stores were as fast as one of 64 bytes.
inline __attribute__((always_inline)) void stream_line(void* to, const void* from) {
#ifdef PORTBENCH_STREAMING_STORES
  for (int part = 0; part < 4; ++part) {
    _mm_stream_si128(static_cast<__m128i*>(to) + part,
                     _mm_loadu_si128(static_cast<const __m128i*>(from) + part));
  }
#elif defined(__aarch64__) && !defined(__CUDA_ARCH__)
  const auto* const bytes = static_cast<const std::uint8_t*>(from);
  asm volatile("stnp %q2, %q3, [%1]\n\tstnp %q4, %q5, [%1, #32]"
               : "=m"(*static_cast<std::array<std::byte, cache_line_bytes>*>(to))
               : "r"(to), "w"(vld1q_u8(bytes)), "w"(vld1q_u8(bytes + 16)),
                 "w"(vld1q_u8(bytes + 32)), "w"(vld1q_u8(bytes + 48)));
#else
  std::memcpy(to, from, cache_line_bytes);
#endif
}

/// A copy that streams the lines which it fills.
inline void stream_bytes(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::size_t done = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % cache_line_bytes);
  if (done > 0) std::memcpy(to, from, done);
  for (; done + cache_line_bytes <= bytes; done += cache_line_bytes)
    stream_line(to + done, from + done);
  if (done < bytes) std::memcpy(to + done, from + done, bytes - done);
}

/// Orders this thread's streamed lines before its later stores. On Arm the usual barriers do.
inline void finish_streaming() {
#ifdef PORTBENCH_STREAMING_STORES
  _mm_sfence();
#endif
}

}  // namespace portbench::detail
