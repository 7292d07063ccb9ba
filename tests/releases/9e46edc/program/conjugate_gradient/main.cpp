// Solves Poisson's equation on a square by conjugate gradients. All scalars stay in the back end's
// memory, so the host waits only when it looks at the residual.

#include <cmath>
#include <iostream>

#include "portbench/portable/blas.hpp"
#include "portbench/portable/deep_copy.hpp"
#include "portbench/portable/parallel.hpp"

using namespace portbench;

#ifdef __CUDACC__
using Exec = Cuda;
#else
using Exec = OpenMP;
#endif
using Grid = View<double, 2, Exec::memory_space>;
using Scalar = View<double, 0, Exec::memory_space>;

/// The five-point Laplacian, with zeros around the grid.
void apply(const Exec& exec, const Grid& out, const Grid& u) {
  const Index n = u.extent(0);
  parallel_for(
      exec, indices_of(u), PORTBENCH_LAMBDA(Index i, Index j) {
        out(i, j) = 4 * u(i, j) - (i > 0 ? u(i - 1, j) : 0) - (i + 1 < n ? u(i + 1, j) : 0) -
                    (j > 0 ? u(i, j - 1) : 0) - (j + 1 < n ? u(i, j + 1) : 0);
      });
}

/// From x = 0. Gives the number of steps.
int solve(const Exec& exec, const Grid& x, const Grid& b, double tolerance) {
  const Grid r("r", x.extents());
  const Grid p("p", x.extents());
  const Grid q("q", x.extents());
  const Scalar residual("r . r");
  const Scalar alpha("alpha");
  const Scalar minus_alpha("-alpha");
  const Scalar beta("beta");
  deep_copy(exec, r, b);
  deep_copy(exec, p, b);
  dot_into(exec, residual, r);
  const double goal = tolerance * tolerance * dot(exec, b);

  // A GPU starts all fifty kernels of these steps for the price of one.
  const Recording ten_steps = exec.record([=] {
    for (int k = 0; k < 10; ++k) {
      apply(exec, q, p);
      dot_into(
          exec, alpha, p, q, PORTBENCH_LAMBDA(double pq) {
            minus_alpha() = -residual() / pq;
            return residual() / pq;
          });
      axpby(exec, alpha, p, 1.0, x);
      axpby(exec, minus_alpha, q, 1.0, r);
      dot_into(
          exec, beta, r, PORTBENCH_LAMBDA(double now) {
            const double before = residual();
            residual() = now;
            return now / before;
          });
      axpby(exec, 1.0, r, beta, p);
    }
  });

  int steps = 0;
  for (double left = 2 * goal; left > goal && steps < x.size(); steps += 10) {
    ten_steps();
    deep_copy(exec, left, residual);
  }
  return steps;
}

int main() {
  const Exec exec;
  const Grid exact("exact", {100, 100});
  const Grid b("b", exact.extents());
  const Grid x("x", exact.extents());
  parallel_for(
      exec, indices_of(exact), PORTBENCH_LAMBDA(Index i, Index j) {
        exact(i, j) = static_cast<double>((i * 7 + j * j) % 13);
      });
  apply(exec, b, exact);

  const int steps = solve(exec, x, b, 1e-12);
  axpby(exec, -1.0, exact, 1.0, x);
  const double error = std::sqrt(dot(exec, x) / dot(exec, exact));
  std::cout << steps << " steps on " << exec.name() << "; the relative error is " << error << "\n";
  return error < 1e-8 ? 0 : 1;
}
