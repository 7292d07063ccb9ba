// The first release's library, and its tool under a `main` of the user's own.

#include <cstdio>

#include "portbench/cli/program.hpp"
#include "portbench/kernels/catalog.hpp"
#include "portbench/portable/blas.hpp"
#include "portbench/portable/dual_view.hpp"
#include "portbench/portable/dynamic_array.hpp"
#include "portbench/portable/mirror.hpp"
#include "portbench/portable/pool.hpp"
#include "portbench/portable/resize.hpp"
#include "portbench/portable/subview.hpp"
#include "portbench/portable/vector.hpp"

namespace {

using namespace portbench;

bool views_work(const OpenMP& exec) {
  View<double> a("a", {2, 3}, Layout::left);
  parallel_for(
      exec, IndexSpace<2>{2, 3},
      PORTBENCH_LAMBDA(Index i, Index j) { a(i, j) = static_cast<double>(3 * i + j); });
  const View<double, 2> b("b", {2, 3});
  deep_copy(exec, b, a);
  axpby(exec, 2, a, 1, b);
  scale(exec, 2, b);
  resize(a, {3, 2});
  const auto row = subview(b, 1, All{});
  const double total =
      parallel_reduce(exec, 3, PORTBENCH_LAMBDA(Index j) { return row(j); }, Sum<double>{});
  return total == 72 && dot(exec, a) == 26;
}

bool vectors_work(const Serial& exec) {
  Vector<int, Serial> numbers(exec, Buffers::separate);
  for (const int number : {10, 30}) numbers.push_back(number);
  numbers.insert(numbers.cbegin() + 1, 20);
  return numbers.lower_bound(25) == 2 && numbers.read_device()(1) == 20;
}

bool pools_work(const Serial& exec) {
  const Pool<Serial> pool(exec, {.bytes = 1 << 22});
  const auto allocator = pool.allocator();
  void* const block = allocator.allocate(100);
  const bool is_live = block != nullptr && pool.statistics().live_blocks == 1;
  allocator.deallocate(block);
  return is_live;
}

}  // namespace

int main(int argc, char** argv) {
  if (!views_work(OpenMP()) || !vectors_work(Serial()) || !pools_work(Serial())) {
    std::puts("the library gave a wrong answer");
    return 1;
  }
  const bench::Catalog catalog = kernels::builtin_catalog();
  return cli::run_program(argc, argv, catalog);
}
