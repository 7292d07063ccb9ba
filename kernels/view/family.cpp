#include "portbench/kernels/families.hpp"
#include "portbench/kernels/view/fill.hpp"
#include "portbench/kernels/view/gather.hpp"
#include "portbench/kernels/view/handle_copy.hpp"
#include "portbench/kernels/view/relayout.hpp"
#include "portbench/kernels/view/resize.hpp"
#include "portbench/kernels/view/scatter.hpp"
#include "portbench/kernels/view/small_matrix.hpp"
#include "portbench/kernels/view/subview.hpp"
#include "portbench/kernels/view/transfer.hpp"

namespace portbench::kernels {

template <class Exec>
void add_view(bench::Catalog& catalog) {
  add<Elementwise<Fill>, Exec>(catalog);
  add<Relayout, Exec>(catalog);
  add<Gather, Exec>(catalog);
  add<Scatter, Exec>(catalog);
  add<Blockwise<SliceSum>, Exec>(catalog);
  add<Blockwise<Determinant>, Exec>(catalog);
  add<HandleCopy, Exec>(catalog);
  add<Resize, Exec>(catalog);
  add<Transfer, Exec>(catalog);
}

template void add_view<CompiledBackend>(bench::Catalog&);

}  // namespace portbench::kernels
