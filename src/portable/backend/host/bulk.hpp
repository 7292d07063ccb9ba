#pragma once

#include <algorithm>

#include "portbench/portable/backend/host/contiguous.hpp"
#include "portbench/portable/backend/host/loops.hpp"
#include "portbench/portable/backend/host/staging.hpp"
#include "portbench/portable/detail/element.hpp"
#include "portbench/portable/reducers.hpp"

// Bulk operations on the CPU: each thread takes a share of the walk, row by row.
namespace portbench::detail {

/// The inputs' addresses at the start of a row. Their strides follow `first` others in the walk.
template <class T, std::size_t Count>
std::array<const T*, Count> row_starts(std::array<const T*, Count> inputs, const Walk& walk,
                                       const RowCursor& row, int first) {
  for (const T*& input : inputs) input += row.offset(walk.strides[first++]);
  return inputs;
}

/// This row, and those that follow it at equal distances.
template <std::size_t Operands>
RowBlock<Operands> take_row_block(const Walk& walk, RowCursor& row) {
  RowBlock<Operands> block{row.take_rows()};
  for (std::size_t k = 0; k != Operands; ++k) block.pitches[k] = walk.strides[k][1];
  return block;
}

template <bool Atomic, class T, std::size_t Count, class F>
inline __attribute__((always_inline)) auto apply_strided(const F& function,
                                                         const std::array<const T*, Count>& inputs,
                                                         const Walk& walk, int first, Index i) {
  std::array<T, Count> values;
  for (std::size_t k = 0; k != Count; ++k) {
    values[k] = load<Atomic>(inputs[k] + i * walk.strides[first + k][0]);
  }
  return call_with<Count>(function, values);
}

/// Some elements ahead, however far apart they are.
template <class T, std::size_t Count>
inline __attribute__((always_inline)) void prefetch_strided(
    const std::array<const T*, Count>& inputs, const Walk& walk, int first, Index i) {
  for (std::size_t k = 0; k != Count; ++k) {
    const Index stride = walk.strides[first + k][0];
    prefetch_ahead(inputs[k] + i * stride, stride * prefetch_bytes);
  }
}

template <bool Atomic, class T, std::size_t Count, class F>
__attribute__((noinline)) void transform_share(const Walk& __restrict__ walk, Share share,
                                               T* output, const std::array<const T*, Count>& inputs,
                                               F function, bool streaming) {
  const bool unit_rows = walk.has_unit_rows();
  const bool prefetch = !prefers_plain_reads();
  for (RowCursor row(walk, share); row.advance();) {
    T* const to = output + row.offset(walk.strides[0]);
    const auto from = row_starts(inputs, walk, row, 1);
    const Index length = row.length;
    if constexpr (!Atomic) {
      if (unit_rows && length * sizeof(T) < interleave_from_bytes) {
        transform_rows(to, from, function, 0, length, take_row_block<Count + 1>(walk, row));
        continue;
      }
      if (unit_rows) {
        transform_contiguous(to, from, function, 0, length, streaming);
        continue;
      }
    }
    for (Index i = 0; i < length; ++i) {
      if (prefetch) prefetch_strided(from, walk, 1, i);
      store<Atomic, T>(to + i * walk.strides[0][0],
                       apply_strided<Atomic>(function, from, walk, 1, i));
    }
  }
}

/// The addresses from `first` on.
template <class T, std::size_t Count>
std::array<const T*, Count> typed(const Staging::Addresses& addresses, std::size_t first) {
  std::array<const T*, Count> inputs;
  for (const T*& input : inputs) input = static_cast<const T*>(addresses[first++]);
  return inputs;
}

/// The task holds all that it needs, so that the threads fetch few cache lines from the caller.
template <class T, std::size_t Count, class F>
__attribute__((noinline)) void transform_short_shares(const HostBackend& exec, Index size,
                                                      T* output,
                                                      const std::array<const T*, Count>& inputs,
                                                      const F& function) {
  alignas(cache_line_bytes)
      const auto task = [=, threads = exec.concurrency(), own = resolve(function)](int thread) {
        const Share share = share_of(size, thread, threads);
        transform_rows(output, inputs, own, share.begin, share.end);
      };
  exec.on_each_thread(task);
}

/// Takes short loops, which would notice the cost of a walk. False if it does nothing.
template <class T, std::size_t Count, class F>
inline __attribute__((always_inline)) bool transform_dense(
    const HostBackend& exec, Index size, T* output, const std::array<const T*, Count>& inputs,
    const F& function) {
  if (size * sizeof(T) >= interleave_from_bytes) return false;
  if (exec.concurrency() > 1) {
    transform_short_shares(exec, size, output, inputs, function);
  } else {
    transform_rows(output, inputs, resolve(function), 0, size);
  }
  return true;
}

template <bool Atomic, class T, std::size_t Count, class F>
__attribute__((noinline)) void transform_elements(const HostBackend& exec, const Walk& walk,
                                                  T* output,
                                                  const std::array<const T*, Count>& inputs,
                                                  const F& function) {
  const int threads = exec.concurrency();
  if constexpr (!Atomic && Count > 0) {
    if (const Staging staging(walk, sizeof(T), threads); staging.boxes() > 0) {
      Staging::Addresses operands{output};
      std::ranges::copy(inputs, operands.begin() + 1);
      return exec.on_each_thread([&](int thread) {
        staging.visit(share_of(staging.boxes(), thread, threads), operands,
                      [&](const Walk& box, const Staging::Addresses& starts) {
                        transform_share<false>(
                            box, {0, box.size}, static_cast<T*>(const_cast<void*>(starts[0])),
                            typed<T, Count>(starts, 1), resolve(function), false);
                      });
      });
    }
  }
  // An output that is not read, and would not stay in the cache anyway, is best written past it.
  const bool streaming = std::ranges::find(inputs, output) == inputs.end() &&
                         walk.size * sizeof(T) > host_cache_bytes(threads) / (Count + 1);
  exec.on_each_thread([&](int thread) {
    transform_share<Atomic>(walk, share_of(walk.size, thread, threads), output, inputs,
                            resolve(function), streaming);
  });
}

template <class T, std::size_t Count, class Term>
SumOf<Term> sum_unit_rows(const Walk& walk, Share share, const std::array<const T*, Count>& inputs,
                          Term term) {
  SumOf<Term> total{};
  for (RowCursor row(walk, share); row.advance();) {
    const auto from = row_starts(inputs, walk, row, 0);
    total += walk.rank == 1 || row.length >= long_row_elements
                 ? run_widest<sum_contiguous<T, Count, Term>>(from, term, 0, row.length)
                 : run_widest<sum_short_rows<T, Count, Term>>(from, term, row.length,
                                                              take_row_block<Count>(walk, row));
  }
  return total;
}

template <bool Atomic, class T, std::size_t Count, class Term>
__attribute__((noinline)) SumOf<Term> sum_share(const Walk& walk, Share share,
                                                const std::array<const T*, Count>& inputs,
                                                Term term) {
  if constexpr (!Atomic) {
    if (walk.has_unit_rows()) return sum_unit_rows(walk, share, inputs, term);
  }
  const bool prefetch = !prefers_plain_reads();
  SumOf<Term> total{};
  for (RowCursor row(walk, share); row.advance();) {
    auto from = row_starts(inputs, walk, row, 0);
    const Index length = row.length;
    std::array<SumOf<Term>, 4> sums{};
    for (Index rows = row.take_rows();;) {
      Index i = 0;
      for (; i + 4 <= length; i += 4) {
        if (prefetch) prefetch_strided(from, walk, 0, i);
        for (int k = 0; k < 4; ++k) sums[k] += apply_strided<Atomic>(term, from, walk, 0, i + k);
      }
      for (; i < length; ++i) sums[0] += apply_strided<Atomic>(term, from, walk, 0, i);
      if (--rows == 0) break;
      for (std::size_t k = 0; k != Count; ++k) from[k] += walk.strides[k][1];
    }
    total += (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
  return total;
}

template <bool Atomic, class T, std::size_t Count, class Term>
SumOf<Term> sum_all(const HostBackend& exec, const Walk& walk,
                    const std::array<const T*, Count>& inputs, const Term& term) {
  if constexpr (!Atomic && Count > 1) {
    if (const Staging staging(walk, sizeof(T), exec.concurrency()); staging.boxes() > 0) {
      Staging::Addresses operands{};
      std::ranges::copy(inputs, operands.begin());
      return join_shares(exec, staging.boxes(), Sum<SumOf<Term>>{}, [&](Share boxes) {
        SumOf<Term> total{};
        staging.visit(boxes, operands, [&](const Walk& box, const Staging::Addresses& starts) {
          total += sum_share<false>(box, {0, box.size}, typed<T, Count>(starts, 0), resolve(term));
        });
        return total;
      });
    }
  }
  return join_shares(exec, walk.size, Sum<SumOf<Term>>{}, [&](Share share) {
    return sum_share<Atomic>(walk, share, inputs, resolve(term));
  });
}

template <class T, std::size_t Count, class Term, class Sink>
bool sum_dense(const HostBackend& exec, Index size, const std::array<const T*, Count>& inputs,
               const Term& term, const Sink& sink) {
  if (exec.concurrency() > 1) return false;
  sink(run_widest<sum_contiguous<T, Count, decltype(resolve(term))>>(inputs, resolve(term), 0,
                                                                     size));
  return true;
}

template <bool Atomic, class T, std::size_t Count, class Term, class Sink>
void sum_elements(const HostBackend& exec, const Walk& walk,
                  const std::array<const T*, Count>& inputs, const Term& term, const Sink& sink) {
  sink(sum_all<Atomic>(exec, walk, inputs, term));
}

}  // namespace portbench::detail
