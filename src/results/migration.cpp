#include <cmath>

#include "portbench/base/text.hpp"
#include "portbench/results/codec.hpp"
#include "portbench/results/stream_kernels.hpp"

// These tables describe files that exist, so they stay as they are when a kernel changes.
namespace portbench::results {
namespace {

struct ReleasedKernel {
  const char* family;
  int arrays = 0;  ///< of the case's size and layout; 0 if `footprint_of` has a rule for it
  int flops_an_item = 0;
  std::optional<int> headline;
};

const std::map<std::string, ReleasedKernel> released_kernels{
    {"triad", {"stream", 3, 2, 1}}, {"copy", {"stream", 2, 0, 2}},
    {"mul", {"stream", 2, 1, 3}},   {"add", {"stream", 3, 1, 4}},
    {"axpby", {"blas", 2, 3, 5}},   {"scale", {"blas", 1, 1, 6}},
    {"dot", {"blas", 2, 2, 7}},     {"dot_self", {"blas", 1, 2, 8}},
    {"chain", {"blas", 2, 5, 9}},   {"launch", {"stream"}},
    {"fill", {"view", 1}},          {"relayout", {"view"}},
    {"gather", {"view"}},           {"scatter", {"view"}},
    {"subview", {"view", 0, 6}},    {"small_matrix", {"view", 0, 14}},
    {"handle_copy", {"view", 2}},   {"resize", {"view"}},
    {"transfer", {"view", 2}},      {"push_back", {"vector", 1}},
    {"insert", {"vector", 1}},      {"assign", {"vector", 1}},
    {"search", {"vector", 1}},      {"sync", {"vector"}},
    {"append", {"vector"}},         {"alloc", {"allocator"}},
    {"free", {"allocator"}},        {"churn", {"allocator"}},
    {"survivors", {"allocator"}},   {"exhaust", {"allocator"}},
    {"temporaries", {"allocator"}}};

/// In doubles, since a file may hold any numbers.
double number_of(const bench::Case& spec, const char* param, double otherwise) {
  const auto found = spec.params.find(param);
  return found == spec.params.end() ? otherwise
                                    : base::to_number(found->second).value_or(otherwise);
}

/// The positions from an array's first element to its last. The stride layout had gaps of 8
/// elements between rows, and of 1 at rank 1.
double span_of(const bench::Case& spec) {
  const std::int64_t elements = spec.elements();
  if (spec.layout != "stride" || elements == 0 || spec.extents.empty())
    return static_cast<double>(elements);
  const bool is_flat = spec.extents.size() == 1;
  const std::int64_t rows = is_flat ? elements : elements / spec.extents.back();
  return static_cast<double>(elements) + static_cast<double>(rows - 1) * (is_flat ? 1 : 8);
}

double footprint_of(const CaseResult& result, const ReleasedKernel& kernel) {
  const bench::Case& spec = result.spec;
  const auto elements = static_cast<double>(spec.elements());
  const double width = bench::element_bytes(spec.type);
  const auto bytes = static_cast<double>(result.bytes.value_or(0));
  const double gap_bytes = (span_of(spec) - elements) * width;
  if (kernel.arrays > 0) return kernel.arrays * span_of(spec) * width;
  if (spec.kernel == "temporaries")
    return elements * 8 * (3 * number_of(spec, "derivatives", 8) + 2);
  if (result.about.family == "allocator") return elements * number_of(spec, "bytes", 291);
  if (spec.kernel == "sync") return 2 * bytes;
  if (spec.kernel != "gather" && spec.kernel != "scatter") return bytes + gap_bytes;
  const double used = std::ceil(elements / std::max(number_of(spec, "contention", 1), 1.0));
  return (elements * (4 + width) + used * width) * (spec.layout == "stride" ? 2 : 1);
}

std::int64_t whole_count(double number) {
  return static_cast<std::int64_t>(std::clamp(number, 0.0, 0x1p62));
}

void describe_implementation(CaseResult& result) {
  static const std::vector<std::string> of_the_library{"tuned", "indexed", "static", "team",
                                                       "lane"};
  static const std::vector<std::string> without_tuned{"gather", "scatter", "subview",
                                                      "small_matrix", "handle_copy"};
  const bench::Case& spec = result.spec;
  bench::Description& about = result.about;
  about.role = base::contains(of_the_library, spec.impl) ? bench::ImplRole::library
                                                         : bench::ImplRole::baseline;
  if (about.family == "allocator" && spec.impl == "raw") about.role = bench::ImplRole::floor;
  about.is_default_impl =
      spec.impl == (base::contains(without_tuned, spec.kernel) ? "indexed" : "tuned");
}

}  // namespace

void describe_first_release_case(CaseResult& result) {
  const bench::Case& spec = result.spec;
  bench::Description& about = result.about;
  about.times_host = !spec.device || result.has_warning("host_only");
  for (const Warning& warning : result.warnings) {
    if (warning.code != "injected_fault") continue;
    // That release named the fault only in this message, as its last word.
    result.injected_fault = warning.message.substr(warning.message.rfind(' ') + 1);
    if (result.injected_fault.empty()) result.injected_fault = "of unknown kind";
  }
  if (spec.impl.empty()) return;  // a named check, or an exported case of Google Benchmark

  about.merit = bench::usual_merit(result.bytes.value_or(0), result.items.value_or(0));
  about.array_bytes =
      whole_count(static_cast<double>(spec.elements()) * bench::element_bytes(spec.type));
  about.footprint_bytes = result.bytes;  // the most that a user's own kernel can have touched
  if (const auto found = released_kernels.find(spec.kernel); found != released_kernels.end()) {
    const ReleasedKernel& kernel = found->second;
    about.family = kernel.family;
    about.headline = kernel.headline;
    if (result.spec.kernel == "transfer") about.probe = bench::Probe::link;
    about.footprint_bytes = whole_count(footprint_of(result, kernel));
    if (kernel.flops_an_item > 0 && result.items)
      about.flops = whole_count(static_cast<double>(*result.items) * kernel.flops_an_item);
  }
  about.array_bytes = std::min(about.array_bytes, about.footprint_bytes);
  describe_implementation(result);
  if (spec.impl == babelstream_impl) describe_stream_case(result);
}

}  // namespace portbench::results
