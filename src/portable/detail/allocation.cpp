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

void Allocation::release() noexcept {
  if (users_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
}

}  // namespace portbench::detail
