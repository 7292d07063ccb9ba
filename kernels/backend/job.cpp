#include "portbench/kernels/backend/job.hpp"

#include <cstring>
#include <vector>

namespace portbench::kernels {

bench::Run run_of_copy(const void* function, std::size_t bytes, void (*call)(const void*)) {
  std::vector<std::max_align_t> copy(bytes / sizeof(std::max_align_t) + 1);
  std::memcpy(copy.data(), function, bytes);
  return [copy = std::move(copy), call] { call(copy.data()); };
}

}  // namespace portbench::kernels
