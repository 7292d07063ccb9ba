#include "portbench/results/stream_kernels.hpp"

#include <fmt/format.h>

namespace portbench::results {

void describe_stream_case(CaseResult& result) {
  const bench::Case& spec = result.spec;
  const auto found = stream_kernels.find(spec.kernel);
  if (found == stream_kernels.end()) return;
  const StreamKernel& kernel = found->second;
  const std::int64_t array_bytes =
      bench::checked_product(spec.elements(), bench::element_bytes(spec.type));
  result.about = {.family = kernel.family,
                  .headline = kernel.headline,
                  .merit = bench::Merit::bytes_per_second,
                  .role = bench::ImplRole::baseline,
                  .is_default_impl = true,
                  .times_host = !spec.device,
                  .footprint_bytes = bench::checked_product(array_bytes, kernel.arrays),
                  .array_bytes = array_bytes};
  if (kernel.flops_an_element > 0)
    result.about.flops = bench::checked_product(spec.elements(), kernel.flops_an_element);
  result.stands_for = fmt::format("{}/{}/tuned/{}/right/rank=1/size={}", spec.kernel, spec.backend,
                                  spec.type, spec.size);
}

}  // namespace portbench::results
