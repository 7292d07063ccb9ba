#include "portbench/kernels/allocator/aged.hpp"
#include "portbench/kernels/allocator/alloc.hpp"
#include "portbench/kernels/allocator/churn.hpp"
#include "portbench/kernels/allocator/free.hpp"
#include "portbench/kernels/allocator/refill.hpp"
#include "portbench/kernels/allocator/temporaries.hpp"
#include "portbench/kernels/families.hpp"

namespace portbench::kernels {

template <class Exec>
void add_allocator(bench::Catalog& catalog) {
  add<Alloc, Exec>(catalog);
  add<Free, Exec>(catalog);
  add<Churn, Exec>(catalog);
  add<Aged, Exec>(catalog);
  add<Refill<true>, Exec>(catalog);
  add<Refill<false>, Exec>(catalog);
  add<Temporaries, Exec>(catalog);
}

template void add_allocator<CompiledBackend>(bench::Catalog&);

}  // namespace portbench::kernels
