#include "portbench/kernels/families.hpp"
#include "portbench/kernels/vector/append.hpp"
#include "portbench/kernels/vector/assign.hpp"
#include "portbench/kernels/vector/insert.hpp"
#include "portbench/kernels/vector/push_back.hpp"
#include "portbench/kernels/vector/search.hpp"
#include "portbench/kernels/vector/sync.hpp"

namespace portbench::kernels {

template <class Exec>
void add_vector(bench::Catalog& catalog) {
  add<PushBack, Exec>(catalog);
  add<Insert, Exec>(catalog);
  add<Assign, Exec>(catalog);
  add<Search, Exec>(catalog);
  add<Sync, Exec>(catalog);
  add<Append, Exec>(catalog);
}

template void add_vector<CompiledBackend>(bench::Catalog&);

}  // namespace portbench::kernels
