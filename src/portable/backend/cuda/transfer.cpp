#include <array>

#include "portbench/portable/backend/cuda/copy.hpp"
#include "portbench/portable/backend/host/copy.hpp"
#include "portbench/portable/backend/openmp/openmp.hpp"
#include "portbench/portable/detail/words.hpp"
#include "portbench/portable/view.hpp"

// Copies between the host and a GPU. The bus moves long rows; anything else is packed on the host,
// and put in order on the GPU, whose memory is the faster.
namespace portbench::detail {
namespace {

/// From pageable memory, rows of one double went 2 to 5 times faster when they were packed first.
constexpr Index shortest_row_bytes = 512;

/// Starts the copy if the copy engine can do it alone.
bool copy_directly(const Cuda& exec, const Region& to, const Region& from) {
  const Walk walk = merge_dimensions(std::array{to.shape, from.shape});
  const auto bytes = static_cast<Index>(to.element_bytes);
  if (walk.is_contiguous()) {
    exec.copy_bytes(to.words<std::byte>(0), from.data, walk.size * bytes);
    return true;
  }
  // A strided line is rows of one element.
  const bool line = walk.rank == 1;
  const Index row = line ? 1 : walk.extents[0];
  const int across = walk.rank - 1;
  const bool is_rows =
      (line || (walk.rank == 2 && walk.has_unit_rows())) && walk.strides[1][across] >= row;
  if (!is_rows || (row * bytes < shortest_row_bytes && !(to.on_device && from.on_device)))
    return false;
  exec.copy_rows(to.words<std::byte>(0), walk.strides[0][across] * bytes, from.data,
                 walk.strides[1][across] * bytes, row * bytes, walk.extents[across]);
  return true;
}

/// Memory for a packed copy of a region, unless the region is laid out so already.
template <class Space>
class Stage {
 public:
  Stage(const Region& region, const Shape<>& packed) : region_(region) {
    if (region.shape == packed) return;
    const auto bytes = static_cast<Index>(required_bytes(packed, region.element_bytes));
    memory_ = View<std::byte, 1, Space>("transfer stage", {bytes}, Contents::uninitialised);
    region_.data = memory_.data();
    region_.shape = packed;
  }

  bool is_needed() const { return memory_.size() > 0; }
  const Region& region() const { return region_; }

 private:
  Region region_;
  View<std::byte, 1, Space> memory_;
};

/// Without peer access no kernel reaches both sides. So what the copy engine cannot do alone goes
/// through the host, and each GPU reorders its own side.
void copy_between_gpus(const Cuda& exec, const Region& to, const Region& from) {
  if (merge_dimensions(std::array{to.shape, from.shape}).is_contiguous())
    return void(copy_directly(exec, to, from));
  exec.fence();
  const Shape<> packed = packed_like(from.shape);
  const View<std::byte, 1> memory("transfer stage",
                                  {static_cast<Index>(required_bytes(packed, from.element_bytes))},
                                  Contents::uninitialised);
  const Region stage{memory.data(), packed, from.element_bytes};
  for (const auto& [target, source] : {std::pair{&stage, &from}, {&to, &stage}}) {
    const Cuda::Visit visit(std::array{target->data, source->data});
    copy_region(visit.exec(), *target, *source);
    visit.exec().fence();
  }
}

}  // namespace

void copy_region(const Cuda& exec, const Region& to, const Region& from) {
  if (to.shape.size() == 0) return;
  if (!to.on_host && !from.on_host) {
    const bool is_local = !exec.foreign_device(to.data) && !exec.foreign_device(from.data);
    return is_local ? copy_on_device(exec, to, from) : copy_between_gpus(exec, to, from);
  }
  if (to.on_host && from.on_host) {
    exec.fence();
    return copy_region(OpenMP(), to, from);
  }
  if (copy_directly(exec, to, from)) return;

  exec.require_reach((to.on_host ? from : to).data);
  exec.fence();
  exec.activate();
  const Shape<> packed = packed_like((to.on_host ? to : from).shape);
  const Stage<HostSpace> host(to.on_host ? to : from, packed);
  const Stage<CudaSpace> device(to.on_host ? from : to, packed);
  if (to.on_host) {
    if (device.is_needed()) copy_on_device(exec, device.region(), from);
    copy_directly(exec, host.region(), device.region());
    exec.fence();
    if (host.is_needed()) copy_region(OpenMP(), to, host.region());
  } else {
    if (host.is_needed()) copy_region(OpenMP(), host.region(), from);
    copy_directly(exec, device.region(), host.region());
    if (device.is_needed()) copy_on_device(exec, to, device.region());
    exec.fence();
  }
}

}  // namespace portbench::detail
