#include "portbench/results/babelstream.hpp"

#include <fmt/format.h>

#include <cmath>
#include <iterator>
#include <map>
#include <sstream>
#include <utility>

#include "portbench/bench/errors.hpp"
#include "portbench/bench/input_file.hpp"
#include "portbench/bench/text.hpp"

namespace portbench::results {
namespace {

using bench::UsageError;
using Words = std::vector<std::string>;

/// One of BabelStream's kernels. Its place and family are those of our kernel of the same name.
struct StreamKernel {
  int passes;
  int arrays;
  int flops_an_element;
  std::optional<int> headline;
  const char* family = "stream";
};

const std::map<std::string, StreamKernel> stream_kernels{
    {"triad", {3, 3, 2, 1}}, {"copy", {2, 2, 0, 2}},        {"mul", {2, 2, 1, 3}},
    {"add", {3, 3, 1, 4}},   {"dot", {2, 2, 2, 7, "blas"}}, {"nstream", {4, 3, 3}}};

Words words_of(const std::string& line) {
  std::istringstream in(bench::lower_case(line));
  return {std::istream_iterator<std::string>(in), {}};
}

/// Of `MB`, `MiBytes/sec` and the like.
double bytes_in(const std::string& unit) {
  const std::size_t power = std::string_view("kmgt").find(unit.front());
  if (power == std::string_view::npos) throw UsageError("'" + unit + "' is no unit of bytes");
  return std::pow(unit.size() > 1 && unit[1] == 'i' ? 1024.0 : 1000.0,
                  static_cast<double>(power + 1));
}

double positive(const std::string& word, double highest = 1e9) {
  const std::optional<double> number = bench::to_number(word);
  if (!(number > 0) || number > highest)
    throw UsageError("'" + word + "' should be a number above 0, with a decimal point");
  return *number;
}

/// What one run printed.
struct Block {
  std::optional<int> device;
  std::string backend;
  std::string gpu;
  std::string type = "f64";
  std::optional<std::int64_t> repetitions;
  double array_bytes = 0;
  double rate_unit = 1e6;
  std::vector<CaseResult> rows;
  std::string failure;
  bool only_dot_failed = true;

  void read(const std::string& line) {
    const Words words = words_of(line);
    const auto starts = [&](const Words& start, std::size_t more) {
      return words.size() >= start.size() + more &&
             std::equal(start.begin(), start.end(), words.begin());
    };
    if (starts({"implementation:"}, 1)) backend = words[1];
    if (starts({"precision:", "float"}, 0)) type = "f32";
    if (starts({"running"}, 3) && words.back() == "times")
      repetitions = std::llround(positive(words[words.size() - 2]));
    if (starts({"array", "size:"}, 2))
      array_bytes = std::min(positive(words[2]) * bytes_in(words[3]), 0x1p58);
    if (starts({"using", "cuda", "device"}, 1))
      gpu = bench::trim(line.substr(bench::lower_case(line).find("device") + 6));
    if (starts({"function"}, 1))
      rate_unit = bytes_in(words[1] == "max" && words.size() > 2 ? words[2] : words[1]);
    if (bench::contains(words, "validation") && bench::contains(words, "failed")) {
      if (failure.empty()) failure = line;
      only_dot_failed = only_dot_failed && std::ranges::any_of(words, [](const std::string& word) {
                          return word.starts_with("sum");
                        });
    }
    if (!words.empty() && stream_kernels.contains(words[0])) add_row(words);
  }

  /// Its times have only three digits, so the best one comes from the rate.
  void add_row(const Words& words) {
    if (words.size() != 5)
      throw UsageError("a row should hold a rate and three times; is the file cut short?");
    if (array_bytes == 0) throw UsageError("the array size is missing above this table");
    CaseResult& row =
        rows.emplace_back(CaseResult{.spec = {.kernel = words[0]}, .status = Status::unchecked});
    row.bytes = std::llround(array_bytes * stream_kernels.at(words[0]).passes);
    const double best = static_cast<double>(*row.bytes) / (positive(words[1]) * rate_unit);
    const auto time = [&](const std::string& word) {
      return word.find_first_not_of("0.") == std::string::npos ? best
                                                               : std::max(positive(word), best);
    };
    row.seconds = {.median = time(words[4]),
                   .best = best,
                   .low = best,
                   .high = std::max(time(words[3]), time(words[4])),
                   .count = repetitions};
  }
};

void add_block(Result& result, Block& block, int ordinal) {
  if (block.rows.empty())
    throw UsageError(
        fmt::format("its run {} of BabelStream has no table; is the file cut short?", ordinal + 1));
  const int device = block.device.value_or(ordinal);
  const bool has_device =
      !block.gpu.empty() || block.device || ordinal > 0 || block.backend == "cuda";
  if (!block.gpu.empty() && result.machine.find_gpu(device) == nullptr)
    result.machine.gpus.push_back({.index = device, .name = block.gpu});
  for (CaseResult& row : block.rows) {
    bench::Case& spec = row.spec;
    spec.backend = block.gpu.empty() ? block.backend : "cuda";
    spec.impl = babelstream_impl;
    spec.type = block.type;
    spec.layout = "right";
    spec.rank = 1;
    spec.extents = {std::llround(block.array_bytes / bench::element_bytes(block.type))};
    spec.size = "auto";
    spec.id = bench::join({spec.kernel, spec.backend, spec.impl, spec.type}, "/");
    if (has_device) spec.device = device;
    describe_babelstream_case(row);
    if (!block.failure.empty() && (!block.only_dot_failed || spec.kernel == "dot")) {
      row.status = Status::wrong;
      row.reason = block.failure;
      row.seconds.reset();
    }
    result.cases.push_back(std::move(row));
  }
}

}  // namespace

void describe_babelstream_case(CaseResult& result) {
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
  result.stands_for =
      fmt::format("{}/{}/tuned/{}/right/rank=1/size=auto", spec.kernel, spec.backend, spec.type);
}

bool looks_like_babelstream(std::string_view text) {
  return text.find("BabelStream") != std::string_view::npos &&
         text.find("Implementation") != std::string_view::npos;
}

Result from_babelstream(std::string_view text) {
  std::vector<Block> blocks(1);
  std::optional<int> announced;
  bool has_banner = false;
  int number = 0;
  for (const std::string& line : bench::split(bench::utf8_text(text), '\n')) {
    bench::at_place(fmt::format("line {}", ++number), [&] {
      const Words words = words_of(line);
      if (words.size() == 4 && words[0] == "running" && words[2] == "device")
        announced = static_cast<int>(std::clamp(bench::to_number(words[3]).value_or(0), 0.0, 1e6));
      if (line != "BabelStream") return blocks.back().read(line);
      if (std::exchange(has_banner, true)) blocks.emplace_back();
      blocks.back().device = std::exchange(announced, std::nullopt);
    });
  }
  Result result{.complete = true};
  for (std::size_t ordinal = 0; ordinal < blocks.size(); ++ordinal)
    add_block(result, blocks[ordinal], static_cast<int>(ordinal));
  return result;
}

}  // namespace portbench::results
