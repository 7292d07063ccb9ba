#include "portbench/kernels/conformance/algorithms.hpp"
#include "portbench/kernels/conformance/blas.hpp"
#include "portbench/kernels/conformance/copies.hpp"
#include "portbench/kernels/conformance/dynamic_arrays.hpp"
#include "portbench/kernels/conformance/loops.hpp"
#include "portbench/kernels/conformance/orders.hpp"
#include "portbench/kernels/conformance/pools.hpp"
#include "portbench/kernels/conformance/recordings.hpp"
#include "portbench/kernels/conformance/reproducible.hpp"
#include "portbench/kernels/conformance/soak.hpp"
#include "portbench/kernels/conformance/streams.hpp"
#include "portbench/kernels/conformance/vectors.hpp"
#include "portbench/kernels/conformance/views.hpp"
#include "portbench/kernels/families.hpp"

namespace portbench::kernels {

template <class Exec>
void add_conformance(bench::Catalog& catalog) {
  conformance::Suite<Exec> suite(catalog);
  conformance::add_view_checks(suite);
  conformance::add_copy_checks(suite);
  conformance::add_loop_checks(suite);
  conformance::add_algorithm_checks(suite);
  conformance::add_blas_checks(suite);
  conformance::add_reproducible_checks(suite);
  conformance::add_order_checks(suite);
  conformance::add_recording_checks(suite);
  conformance::add_vector_checks(suite);
  conformance::add_stream_checks(suite);
  conformance::add_pool_checks(suite);
  conformance::add_array_checks(suite);
  conformance::add_soak_checks(suite);
}

template void add_conformance<CompiledBackend>(bench::Catalog&);

}  // namespace portbench::kernels
