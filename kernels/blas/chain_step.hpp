#pragma once

#include "portbench/portable/config.hpp"

// The arithmetic of the `chain` kernel. With y = k x, a step takes k to c / k + k / 2, which is
// Heron's iteration: endless runs settle, and the data stay normal.
namespace portbench::kernels {

inline constexpr float chain_beta = 0.5F;

/// From the dot to alpha. The ones keep an empty or zero dot finite.
PORTBENCH_FUNCTION double chain_alpha(double elements, double dot) {
  return 3 * (elements + 1) / ((dot < 0 ? -dot : dot) + 1);
}

/// The finalising function. Like a solver that keeps its residual, it also stores the dot.
struct ChainFinalise {
  double elements;
  double* dot;

  PORTBENCH_FUNCTION double operator()(double total) const {
    *dot = total;
    return chain_alpha(elements, total);
  }
};

/// The same as a step of its own, for code whose dot takes no finalising function.
template <class Sum, class T>
struct ChainCoefficient {
  ChainFinalise finalise;
  const Sum* sum;
  T* alpha;

  PORTBENCH_FUNCTION void operator()() const { *alpha = static_cast<T>(finalise(*sum)); }
};

template <class T>
struct ChainUpdate {
  const T* alpha;

  struct Resolved {
    T alpha;
    PORTBENCH_FUNCTION T operator()(T x, T y) const { return alpha * x + T{chain_beta} * y; }
  };

  PORTBENCH_FUNCTION Resolved resolved() const { return {*alpha}; }
  PORTBENCH_FUNCTION T operator()(T x, T y) const { return resolved()(x, y); }
};

}  // namespace portbench::kernels
