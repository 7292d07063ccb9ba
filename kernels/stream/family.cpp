#include "portbench/kernels/families.hpp"
#include "portbench/kernels/form/kernel_declaration.hpp"
#include "portbench/kernels/stream/add.hpp"
#include "portbench/kernels/stream/copy.hpp"
#include "portbench/kernels/stream/launch.hpp"
#include "portbench/kernels/stream/mul.hpp"
#include "portbench/kernels/stream/triad.hpp"

namespace portbench::kernels {

template <class Exec>
void add_stream(bench::Catalog& catalog) {
  add<Elementwise<Copy>, Exec>(catalog);
  add<Elementwise<Mul>, Exec>(catalog);
  add<Elementwise<Add>, Exec>(catalog);
  add<Elementwise<Triad>, Exec>(catalog);
  add(catalog, {.name = "launch",
                .summary = "the latency of an empty parallel loop",
                .family = "stream",
                .ranks = {},
                .untyped = launch});
}

template void add_stream<CompiledBackend>(bench::Catalog&);

}  // namespace portbench::kernels
