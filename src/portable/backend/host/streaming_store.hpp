#pragma once

#include <cstddef>
#include <cstring>

#if defined(__SSE2__) && !defined(__CUDA_ARCH__)
#define PORTBENCH_STREAMING_STORES
#include <emmintrin.h>
#endif

namespace portbench::detail {

inline constexpr std::size_t cache_line_bytes = 64;

/// Writes one aligned cache line without reading it first, and without keeping it in the cache.
/// SSE2 is enough: on an Ice Lake Xeon four narrow stores were as fast as one of 64 bytes.
inline __attribute__((always_inline)) void stream_line(void* to, const void* from) {
#ifdef PORTBENCH_STREAMING_STORES
  for (int part = 0; part < 4; ++part) {
    _mm_stream_si128(static_cast<__m128i*>(to) + part,
                     _mm_load_si128(static_cast<const __m128i*>(from) + part));
  }
#else
  std::memcpy(to, from, cache_line_bytes);
#endif
}

/// Orders this thread's streamed lines before its later stores.
inline void finish_streaming() {
#ifdef PORTBENCH_STREAMING_STORES
  _mm_sfence();
#endif
}

}  // namespace portbench::detail
