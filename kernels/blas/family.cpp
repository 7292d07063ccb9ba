#include "portbench/kernels/blas/axpby.hpp"
#include "portbench/kernels/blas/chain.hpp"
#include "portbench/kernels/blas/dot.hpp"
#include "portbench/kernels/blas/scale.hpp"
#include "portbench/kernels/families.hpp"

namespace portbench::kernels {

template <class Exec>
void add_blas(bench::Catalog& catalog) {
  add<Elementwise<Axpby>, Exec>(catalog);
  add<Elementwise<Scale>, Exec>(catalog);
  add<Dot<2>, Exec>(catalog);
  add<Dot<1>, Exec>(catalog);
  add<Chain, Exec>(catalog);
}

template void add_blas<CompiledBackend>(bench::Catalog&);

}  // namespace portbench::kernels
