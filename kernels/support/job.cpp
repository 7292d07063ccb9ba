#include "portbench/kernels/support/job.hpp"

#include <memory>

namespace portbench::kernels {

Job::~Job() = default;

bench::Run Job::adopt(const Job* job) {
  return [owned = std::shared_ptr<const Job>(job)] { owned->run(); };
}

}  // namespace portbench::kernels
