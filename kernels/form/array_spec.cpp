#include "portbench/kernels/form/array_spec.hpp"

#include <algorithm>

#include "portbench/base/text.hpp"
#include "portbench/kernels/arrays/array.hpp"
#include "portbench/kernels/baselines/vendor.hpp"

namespace portbench::kernels {
namespace {

using bench::checked_product;
using bench::checked_sum;

// bench::trait_names is in the order of the traits' bits.
Traits nth_trait(std::size_t n) { return static_cast<Traits>(1U << n); }

std::string compiled_combinations() {
  std::vector<std::string> combinations;
  for (const Traits set : compiled_traits) {
    std::vector<std::string> names;
    for (std::size_t n = 0; n < bench::trait_names.size(); ++n) {
      if (has(set, nth_trait(n))) names.push_back(bench::trait_names[n]);
    }
    if (names.size() > 1) combinations.push_back(base::join(names, "+"));
  }
  return base::join(combinations, ", ");
}

}  // namespace

std::string view_obstacle(const ViewForms& forms, const bench::Case& wanted) {
  const Traits traits = traits_of(wanted);
  if (has(traits, Traits::random_access) && !forms.has_inputs) {
    return "random_access applies to operands that are only read, and " + wanted.kernel +
           " has none";
  }
  if (has(traits, Traits::atomic) && !forms.has_outputs) {
    return "atomic applies to operands that are written, and " + wanted.kernel + " has none";
  }
  if (!base::contains(compiled_traits, without(traits, Traits::unmanaged))) {
    return "the benchmarks are built for single traits and " + compiled_combinations() +
           ", each also with unmanaged";
  }
  const int rank = wanted.rank.value_or(0);
  const auto [lowest, highest] = forms.ranks;
  if (wanted.impl == "static" && (rank < lowest || rank > highest)) {
    return "static is built for ranks " + std::to_string(lowest) + " to " + std::to_string(highest);
  }
  return alignment_obstacle(wanted, bench::element_bytes(wanted.type));
}

Traits traits_of(const bench::Case& wanted) {
  Traits set = Traits::none;
  for (std::size_t n = 0; n < bench::trait_names.size(); ++n) {
    if (base::contains(wanted.traits, bench::trait_names[n])) set = set | nth_trait(n);
  }
  return set;
}

void add_obstacle(bench::KernelSpec& spec,
                  std::function<std::string(const bench::Case&)> obstacle) {
  spec.obstacle = [first = std::move(obstacle), rest = spec.obstacle](const bench::Case& wanted) {
    const std::string reason = first(wanted);
    return reason.empty() && rest ? rest(wanted) : reason;
  };
}

void adjust_traffic(bench::KernelSpec& spec,
                    std::function<void(bench::Traffic&, const bench::Case&)> adjust) {
  spec.traffic = [rest = spec.traffic, last = std::move(adjust)](const bench::Case& wanted) {
    bench::Traffic traffic = rest(wanted);
    last(traffic, wanted);
    return traffic;
  };
}

std::string alignment_obstacle(const bench::Case& wanted, int element_bytes) {
  const auto misaligned = [&](int offset) { return offset * element_bytes % alignment_bytes != 0; };
  return has(traits_of(wanted), Traits::aligned) && std::ranges::any_of(wanted.offsets, misaligned)
             ? "an aligned view cannot start at this offset"
             : "";
}

std::int64_t array_span(const bench::Case& wanted) {
  const std::int64_t elements = wanted.elements();
  if (wanted.layout != "stride" || elements == 0 || wanted.extents.empty()) return elements;
  if (wanted.extents.size() == 1) return checked_sum(elements, elements - 1);
  return checked_sum(elements,
                     checked_product(elements / wanted.extents.back() - 1, Geometry::row_gap));
}

std::int64_t array_footprint_bytes(const bench::Case& wanted) {
  return checked_sum(checked_product(array_span(wanted), bench::element_bytes(wanted.type)),
                     2 * Array::guard_bytes);
}

bench::KernelSpec array_spec(const ArrayKernel& kernel) {
  bench::KernelSpec spec{
      .name = kernel.name,
      .family = kernel.family,
      .summary = kernel.summary,

      .types = kernel.integers ? bench::type_names : std::vector<std::string>{"f32", "f64"},
      .layouts = kernel.mixes_layouts ? bench::case_layout_names : bench::layout_names,
      .ranks = {1, 0, 2, 3, 4, 5, 6, 7},
      .takes_traits = true,
  };
  spec.impls = {{"tuned"}, {"indexed"}};
  if (kernel.static_ranks.lowest <= kernel.static_ranks.highest) spec.impls.push_back({"static"});
  constexpr auto baseline = bench::ImplRole::baseline;
  spec.impls.push_back({"raw", {}, baseline});
  if (kernel.vendors != Vendors::none)
    spec.impls.insert(spec.impls.end(),
                      {{"cublas", {"cuda"}, baseline}, {"cub", {"cuda"}, baseline}});
  if (kernel.vendors == Vendors::all)
    spec.impls.push_back({"cblas", {"serial", "openmp"}, baseline});
  spec.traffic = [kernel](const bench::Case& wanted) {
    const std::int64_t bytes =
        checked_product(wanted.elements(), bench::element_bytes(wanted.type));
    const int arrays = kernel.inputs + kernel.outputs;
    bench::Traffic traffic{checked_product(bytes, kernel.passes), wanted.elements(),
                           checked_product(array_footprint_bytes(wanted), arrays)};
    traffic.touched_bytes = array_span(wanted) * bench::element_bytes(wanted.type) * arrays;
    if (kernel.flops > 0) traffic.flops = checked_product(wanted.elements(), kernel.flops);
    return traffic;
  };
  spec.obstacle = vendor_obstacle;
  add_obstacle(spec, [forms = kernel.forms()](const bench::Case& wanted) {
    return view_obstacle(forms, wanted);
  });
  add_obstacle(spec, [](const bench::Case& wanted) {
    return wanted.layout == "mixed" && wanted.impl == "raw"
               ? "raw takes one layout; the plain loop over two is static"
               : "";
  });
  if (kernel.headline > 0) spec.headline = kernel.headline;
  return spec;
}

}  // namespace portbench::kernels
