// This file is compiled without contraction: a fused product would not be rounded.

#include "portbench/portable/backend/exact_dot.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <vector>

#include "portbench/portable/backend/host/contiguous.hpp"
#include "portbench/portable/backend/host/row_cursor.hpp"
#include "portbench/portable/detail/exact_sum.hpp"

namespace portbench::detail {
namespace {

/// The lanes are emptied after this many elements, which leaves each of them some 30 bits for the
/// range of its terms.
constexpr Index block_elements = 4096;

/// With `Squares`, y is x.
template <class T, bool Squares>
struct Operands {
  const T* x;
  const T* y;
  ExactSum* sum;
};

template <int Bytes>
struct ExactBlock {
  static constexpr Index lanes = Bytes / sizeof(double);
  static constexpr int chains = 4;

  using Doubles = VectorOf<double, Bytes>::Type;
  using Bits = VectorOf<std::int64_t, Bytes>::Type;

  /// Lane by lane, which compilers turn into one conversion from memory.
  template <class T>
  __attribute__((always_inline)) static void widen(Doubles& to, const T* from) {
    [&]<std::size_t... K>(std::index_sequence<K...>) __attribute__((always_inline)) {
      to = Doubles{from[K]...};
    }(std::make_index_sequence<lanes>{});
  }

  /// Adds the products of a block's start to the sum, and gives their number. That is 0 if their
  /// range was too wide for the lanes.
  template <class T, bool Squares>
  __attribute__((always_inline)) static Index run(Index count, Share /*share*/,
                                                  const Operands<T, Squares>& of) {
    TwoPartSum<Doubles> sums[chains] = {};
    Bits differences = {};
    Index i = 0;
    for (; i + chains * lanes <= count; i += chains * lanes) {
#pragma GCC unroll 4
      for (int chain = 0; chain < chains; ++chain) {
        const Index first = i + chain * lanes;
        if (chain * lanes * sizeof(T) % cache_line_bytes == 0)
          prefetch_ahead(std::array{of.x, of.y}, first);
        Doubles terms;
        Doubles factors;
        widen(terms, of.x + first);
        widen(factors, (Squares ? of.x : of.y) + first);
        terms *= factors;
        sums[chain].add(terms,
                        [&](const Doubles& a, const Doubles& b) __attribute__((always_inline)) {
                          differences |= reinterpret_cast<Bits>(a) ^ reinterpret_cast<Bits>(b);
                        });
      }
    }
    double parts[2 * chains * lanes];
#pragma GCC unroll 4
    for (int chain = 0; chain < chains; ++chain) {
      const TwoPartSum<Doubles> own = sums[chain];
      std::memcpy(parts + 2 * chain * lanes, &own, sizeof(own));
    }
    for (Index k = 0; k < lanes; ++k) {
      if (differences[k] != 0) return 0;
    }
    if (!std::ranges::all_of(parts, [](double part) { return std::isfinite(part); })) return 0;
    for (const double part : parts) of.sum->add(part);
    return i;
  }
};

template <class T>
void add_block(ExactSum& sum, const T* x, const T* y, Index count) {
  constexpr Index shortest_for_lanes = 128;
  Index done = 0;
  if (count >= shortest_for_lanes) {
    done = x == y ? run_vector_loop<ExactBlock>(count, {}, Operands<T, true>{x, y, &sum})
                  : run_vector_loop<ExactBlock>(count, {}, Operands<T, false>{x, y, &sum});
  }
  for (Index i = done; i < count; ++i) sum.add(double{x[i]} * y[i]);
  sum.carry();
}

/// A program that is linked with -ffast-math flushes subnormal numbers to zero, on all its threads.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    std::fegetenv(&before_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() { std::fesetenv(&before_); }

 private:
  std::fenv_t before_{};
};

/// Short and strided rows are gathered into blocks first.
template <class T>
ExactSum sum_share(const Walk& walk, Share share, const T* x, const T* y) {
  const DefaultArithmetic arithmetic;
  ExactSum sum{};
  std::array<std::array<T, block_elements>, 2> held;
  Index count = 0;
  for (RowCursor row(walk, share); row.advance();) {
    const T* const left = x + row.offset(walk.strides[0]);
    const T* const right = y + row.offset(walk.strides[1]);
    if (walk.has_unit_rows() && row.length >= block_elements / 4) {
      for (Index i = 0; i < row.length; i += block_elements)
        add_block(sum, left + i, right + i, std::min(block_elements, row.length - i));
      continue;
    }
    for (Index i = 0; i < row.length; ++i) {
      held[0][count] = left[i * walk.strides[0][0]];
      held[1][count] = right[i * walk.strides[1][0]];
      if (++count == block_elements)
        add_block(sum, held[0].data(), held[1].data(), std::exchange(count, 0));
    }
  }
  add_block(sum, held[0].data(), held[1].data(), count);
  return sum;
}

}  // namespace

template <class T>
void exact_dot(const HostBackend& exec, const Walk& walk, const T* x, const T* y, double* result) {
  std::vector<ExactSum> sums(exec.concurrency());
  exec.on_each_thread([&](int thread) {
    sums[thread] = sum_share(walk, share_of(walk.size, thread, exec.concurrency()), x, y);
  });
  ExactSum total{};
  for (const ExactSum& sum : sums) {
    for (int k = 0; k < ExactSum::word_count; ++k) total.words[k] += sum.words[k];
  }
  *result = total.rounded();
}

template void exact_dot(const HostBackend&, const Walk&, const float*, const float*, double*);
template void exact_dot(const HostBackend&, const Walk&, const double*, const double*, double*);

}  // namespace portbench::detail
