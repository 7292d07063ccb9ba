#include <cmath>
#include <mutex>

#include "portbench/kernels/checks/reference.hpp"

// Shewchuk's expansions, which share nothing with the library's long integers.
namespace portbench::kernels {
namespace {

/// Doubles that do not overlap, from the smallest up, whose sum is exact. It must not overflow.
struct Expansion {
  std::vector<double> parts;
  double not_finite = 0;

  void add(double term) {
    if (!std::isfinite(term)) return void(not_finite += term);
    std::size_t kept = 0;
    for (double part : parts) {
      if (std::abs(term) < std::abs(part)) std::swap(term, part);
      const double sum = term + part;
      const double error = part - (sum - term);
      if (error != 0) parts[kept++] = error;
      term = sum;
    }
    parts.resize(kept);
    parts.push_back(term);
  }

  double rounded() const {
    if (not_finite != 0 || parts.empty()) return not_finite;
    auto part = parts.rbegin();
    double sum = *part++;
    double error = 0;
    while (part != parts.rend() && error == 0) {
      const double before = sum;
      sum += *part;
      error = *part++ - (sum - before);
    }
    // What looked like a tie is none if the rest lies on the error's side.
    const bool leans = part != parts.rend() && (*part < 0) == (error < 0);
    return leans && (sum + 2 * error) - sum == 2 * error ? sum + 2 * error : sum;
  }
};

}  // namespace

double exact_reference_dot(const Pattern& x, const Pattern& y, Index count) {
  std::mutex mutex;
  Expansion total;
  for_each_piece(count, [&](Index first, Index length) {
    Expansion own;
    for (Index i = first; i < first + length; ++i) {
      const volatile double product = x(i) * y(i);  // so that it is not fused with an addition
      own.add(product);
    }
    const std::scoped_lock lock(mutex);
    for (const double part : own.parts) total.add(part);
    total.not_finite += own.not_finite;
  });
  return total.rounded();
}

}  // namespace portbench::kernels
