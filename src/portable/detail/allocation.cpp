#include "portbench/portable/detail/allocation.hpp"

#include <utility>

namespace portbench::detail {

Allocation::Allocation(std::string label, std::size_t bytes, Contents contents, Allocate allocate,
                       Deallocate deallocate)
    : label_(std::move(label)),
      bytes_(bytes),
      deallocate_(deallocate),
      data_(allocate(bytes, contents)) {}

Allocation* Allocation::create(std::string label, std::size_t bytes, Contents contents,
                               Allocate allocate, Deallocate deallocate) {
  return new Allocation(std::move(label), bytes, contents, allocate, deallocate);
}

Allocation* Allocation::adopt(std::string label, void* data, std::size_t bytes,
                              Deallocate deallocate) {
  Allocation* const allocation = create(
      std::move(label), bytes, Contents::uninitialised,
      [](std::size_t /*bytes*/, Contents /*contents*/) -> void* { return nullptr; }, deallocate);
  allocation->data_ = data;
  return allocation;
}

void Allocation::release() noexcept {
  if (users_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
}

}  // namespace portbench::detail
