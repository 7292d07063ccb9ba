// This file is compiled without contraction: a fused product would not be rounded.

#include "portbench/portable/backend/exact_dot.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <vector>

#include "portbench/portable/backend/host/anchored_sums.hpp"
#include "portbench/portable/backend/host/contiguous.hpp"
#include "portbench/portable/backend/host/row_cursor.hpp"
#include "portbench/portable/detail/exact_sum.hpp"

namespace portbench::detail {
namespace {

/// Short and strided rows are gathered into blocks of this length.
constexpr Index block_elements = 4096;

struct Running {
  ExactSum sum{};
  double bound = 1;  ///< a guess at the size of the next products, from the last ones
};

/// With `Squares`, y is x.
template <class T, bool Squares>
struct Operands {
  const T* x;
  const T* y;
  Running* running;
};

template <class T>
void add_one_by_one(ExactSum& sum, const T* x, const T* y, Index count) {
  for (Index i = 0; i < count; ++i) sum.add(double{x[i]} * y[i]);
}

template <int Bytes>
struct ExactProducts {
  using Sums = AnchoredSums<Bytes>;
  using Doubles = Sums::Doubles;

  static constexpr Index lanes = Sums::lanes;

  /// Lane by lane, which compilers turn into one conversion from memory.
  template <class T>
  __attribute__((always_inline)) static void widen(Doubles& to, const T* from, int chain) {
    constexpr std::size_t bytes_ahead = 4096;
    if (chain * lanes * sizeof(T) % cache_line_bytes == 0)
      prefetch_ahead(from + chain * lanes, bytes_ahead);
    [&]<std::size_t... K>(std::index_sequence<K...>) __attribute__((always_inline)) {
      to = Doubles{from[chain * lanes + K]...};
    }(std::make_index_sequence<lanes>{});
  }

  /// Adds what an extraction from terms of up to `bound` left. Few pieces have a range that wide.
  __attribute__((always_inline)) static void add_rests(ExactSum& sum, Doubles* rests, Index count,
                                                       double bound) {
    constexpr int most_rounds = 4;
    const auto load = [rests](Doubles& terms, Index i, int chain)
                          __attribute__((always_inline)) { terms = rests[i / lanes + chain]; };
    for (int round = 0; round < most_rounds; ++round) {
      bound = bound_of_rests(bound_of_rests(bound));
      const Extraction parts = Sums::template extract<true>(count, load, bound, rests);
      sum.add(parts.high);
      sum.add(parts.low);
      if (!parts.has_rests) return;
    }
    for (Index i = 0; i < count; ++i) sum.add(rests[i / lanes][i % lanes]);
  }

  /// Adds nothing and gives false if the guess was too low. The next one is then high enough.
  template <class T, bool Squares>
  __attribute__((always_inline)) static bool add_piece(const T* x, const T* y, Index count,
                                                       Running& running) {
    const auto load = [=](Doubles& terms, Index i, int chain) __attribute__((always_inline)) {
      widen(terms, x + i, chain);
      Doubles factors = terms;
      if constexpr (!Squares) widen(factors, y + i, chain);
      terms *= factors;
    };
    Doubles rests[extracted_at_once / lanes];
    const double bound = running.bound;
    const Extraction parts = Sums::template extract<!Squares>(count, load, bound, rests);
    if (!std::isfinite(anchor_above(4 * parts.largest))) {
      add_one_by_one(running.sum, x, y, count);
      return true;
    }
    running.bound = 4 * parts.largest;
    if (parts.largest > bound) return false;
    running.sum.add(parts.high);
    running.sum.add(parts.low);
    if (parts.has_rests) add_rests(running.sum, rests, count, bound);
    return true;
  }

  template <class T, bool Squares>
  __attribute__((always_inline)) static void run(Index count, Share /*share*/,
                                                 const Operands<T, Squares>& of) {
    const Index whole = count / Sums::step * Sums::step;
    for (Index i = 0; i < whole;) {
      const Index length = std::min(extracted_at_once, whole - i);
      if (add_piece<T, Squares>(of.x + i, of.y + i, length, *of.running)) i += length;
    }
    add_one_by_one(of.running->sum, of.x + whole, of.y + whole, count - whole);
  }
};

template <class T>
void add_products(Running& running, const T* x, const T* y, Index count) {
  constexpr Index between_carries = Index{1} << 20U;
  for (Index i = 0; i < count; i += between_carries) {
    const Index length = std::min(between_carries, count - i);
    if (x == y) {
      run_vector_loop<ExactProducts>(length, {}, Operands<T, true>{x + i, y + i, &running});
    } else {
      run_vector_loop<ExactProducts>(length, {}, Operands<T, false>{x + i, y + i, &running});
    }
    running.sum.carry();
  }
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

template <class T>
ExactSum sum_share(const Walk& walk, Share share, const T* x, const T* y) {
  const DefaultArithmetic arithmetic;
  Running running;
  std::array<std::array<T, block_elements>, 2> held;
  Index count = 0;
  for (RowCursor row(walk, share); row.advance();) {
    const T* const left = x + row.offset(walk.strides[0]);
    const T* const right = y + row.offset(walk.strides[1]);
    if (walk.has_unit_rows() && row.length >= block_elements / 4) {
      add_products(running, left, right, row.length);
      continue;
    }
    for (Index i = 0; i < row.length; ++i) {
      held[0][count] = left[i * walk.strides[0][0]];
      held[1][count] = right[i * walk.strides[1][0]];
      if (++count == block_elements)
        add_products(running, held[0].data(), held[1].data(), std::exchange(count, 0));
    }
  }
  add_products(running, held[0].data(), held[1].data(), count);
  return running.sum;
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
