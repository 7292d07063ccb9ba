// Lets heat spread from one edge of a plate, and then sums the temperatures up in several ways. Its
// output is the same on every back end, to the last bit.

#include <iostream>
#include <utility>

#include "portbench/portable/atomic_element.hpp"
#include "portbench/portable/bounds.hpp"
#include "portbench/portable/extrema.hpp"
#include "portbench/portable/mdspan.hpp"
#include "portbench/portable/mirror.hpp"
#include "portbench/portable/reproducible.hpp"
#include "portbench/portable/scan.hpp"

using namespace portbench;

#ifdef __CUDACC__
using Exec = Cuda;
#else
using Exec = OpenMP;
#endif
using Plate = View<double, 2, Exec::memory_space>;
using Counts = View<int, 1, Exec::memory_space>;

/// The edges keep their temperatures, so the loop covers only the interior.
void relax(const Exec& exec, const Plate& next, const Plate& u) {
  parallel_for_stencil(
      exec, interior_of(u), PORTBENCH_LAMBDA(Index i, Index j) {
        next(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) / 4;
      });
}

/// For each tenth of the way from 0 to 100 degrees, the inner cells that are no warmer.
Counts cells_up_to(const Exec& exec, const Plate& u) {
  const Counts counts("counts", {10});
  parallel_for(
      exec, interior_of(u), PORTBENCH_LAMBDA(Index i, Index j) {
        atomic_add(counts(static_cast<int>(u(i, j) / 10)), 1);
      });
  inclusive_scan(exec, counts, counts);
  return counts;
}

int main() {
  constexpr Index side = 66;
  const Exec exec;
  Plate u("u", {side, side});
  Plate next("next", {side, side});
  for (const Plate& plate : {u, next}) deep_copy(exec, subview(plate, 0, All{}), 100.0);
  for (int step = 0; step < 500; ++step) {
    relax(exec, next, u);
    std::swap(u, next);
  }

  const auto inner = subview(u, Range{1, side - 1}, Range{1, side - 1});
  const auto counts = mirror_with_copy(cells_up_to(exec, u));
  std::cout << "From " << minimum(exec, inner) << " to " << maximum(exec, inner) << " degrees; "
            << counts(4) << " of " << counts(9) << " cells are below 50.\n"
            << "The sum of squares is " << std::hexfloat << reproducible_dot(exec, inner) << ".\n";

#ifdef PORTBENCH_HAS_MDSPAN
  // For a library that takes or gives an mdspan.
  const auto span = to_mdspan(inner);
  if (from_mdspan<Exec::memory_space>(span) != inner) return 1;
#endif
  return counts(9) == inner.size() ? 0 : 1;
}
