#pragma once

#include <omp.h>

#include "portbench/kernels/arrays/geometry.hpp"
#include "portbench/kernels/baselines/raw_element.hpp"
#include "portbench/portable/backend/host/loops.hpp"
#include "portbench/portable/detail/element.hpp"

// The obvious pointer loops. They get the same instruction sets and the same shares as the
// library's. A target does not reach into an OpenMP region, so the region calls the loop.
namespace portbench::kernels {

inline bool is_threaded(const HostBackend& exec) { return exec.name() != "serial"; }

/// Threads share a dense array's elements, and a strided array's rows.
inline detail::Share raw_share(const Rows& rows, int thread, int threads) {
  return detail::share_of(rows.count == 1 ? rows.length : rows.count, thread, threads);
}

template <bool InPlace, class Op, class T, std::size_t Count>
inline __attribute__((always_inline)) void raw_update_loop(Rows rows, detail::Share share, Op op,
                                                           T* out, std::array<const T*, Count> in) {
  if (rows.count == 1) {
    for (Index i = share.begin; i < share.end; ++i) raw_assign<InPlace>(op, out, in, i);
  } else if (rows.length == 1) {
    for (Index r = share.begin; r < share.end; ++r)
      raw_assign<InPlace>(op, out, in, r * rows.pitch);
  } else {
    for (Index r = share.begin; r < share.end; ++r) {
      for (Index i = 0; i < rows.length; ++i) raw_assign<InPlace>(op, out, in, r * rows.pitch + i);
    }
  }
}

template <bool InPlace, class Op, class T, std::size_t Count>
void raw_update(const HostBackend& exec, const Rows& rows, const Op& op, T* out,
                const std::array<const T*, Count>& in) {
  constexpr auto loop = raw_update_loop<InPlace, decltype(detail::resolve(op)), T, Count>;
  if (!is_threaded(exec)) {
    detail::run_widest<loop>(rows, raw_share(rows, 0, 1), detail::resolve(op), out, in);
    return;
  }
#pragma omp parallel num_threads(exec.concurrency())
  detail::run_widest<loop>(rows, raw_share(rows, omp_get_thread_num(), omp_get_num_threads()),
                           detail::resolve(op), out, in);
}

template <class T, std::size_t Count>
inline __attribute__((always_inline)) double raw_dot_loop(Rows rows, detail::Share share,
                                                          std::array<const T*, Count> in) {
  double sum = 0;
  if (rows.count == 1) {
#pragma omp simd reduction(+ : sum)
    for (Index i = share.begin; i < share.end; ++i) sum += raw_product(in, i);
  } else if (rows.length == 1) {
    for (Index r = share.begin; r < share.end; ++r) sum += raw_product(in, r * rows.pitch);
  } else {
    for (Index r = share.begin; r < share.end; ++r) {
#pragma omp simd reduction(+ : sum)
      for (Index i = 0; i < rows.length; ++i) sum += raw_product(in, r * rows.pitch + i);
    }
  }
  return sum;
}

template <class T, std::size_t Count>
void raw_dot(const HostBackend& exec, const Rows& rows, const std::array<const T*, Count>& in,
             double* result) {
  if (!is_threaded(exec)) {
    *result = detail::run_widest<raw_dot_loop<T, Count>>(rows, raw_share(rows, 0, 1), in);
    return;
  }
  double sum = 0;
#pragma omp parallel num_threads(exec.concurrency()) reduction(+ : sum)
  sum += detail::run_widest<raw_dot_loop<T, Count>>(
      rows, raw_share(rows, omp_get_thread_num(), omp_get_num_threads()), in);
  *result = sum;
}

template <class Body>
void raw_for(const HostBackend& exec, Index count, const Body& body) {
  if (!is_threaded(exec)) return detail::run_loop<detail::EachIndex>(count, {0, count}, body);
#pragma omp parallel num_threads(exec.concurrency())
  detail::run_loop<detail::EachIndex>(
      count, detail::share_of(count, omp_get_thread_num(), omp_get_num_threads()), body);
}

inline std::string raw_grid_obstacle(const std::array<Index, 3>& /*counts*/) { return {}; }

/// Calls `body(x, y, z)`. Threads share the rows.
template <class Body>
void raw_grid(const HostBackend& exec, const std::array<Index, 3>& counts, const Body& body) {
  raw_for(exec, counts[1] * counts[2], [counts, body](Index row) {
    for (Index x = 0; x < counts[0]; ++x) body(x, row % counts[1], row / counts[1]);
  });
}

/// Which thread of the back end runs this.
inline Index running_thread() { return omp_get_thread_num(); }

template <class T>
inline void raw_atomic_add(T* address, T amount) {
#pragma omp atomic
  *address += amount;
}

inline Index raw_fetch_increment(Index* counter) {
  Index before = 0;
#pragma omp atomic capture
  before = (*counter)++;
  return before;
}

/// One statement where the back end's memory can be reached.
template <class Statement>
void raw_once(const HostBackend& /*exec*/, const Statement& statement) {
  statement();
}

}  // namespace portbench::kernels
