#pragma once

#include "portbench/results/result.hpp"

namespace portbench::results {

inline constexpr std::string_view babelstream_impl = "babelstream";

/// Its place and family are those of our kernel of the same name.
struct StreamKernel {
  int passes;
  int arrays;
  int flops_an_element;
  std::optional<int> headline;
  const char* family = "stream";
};

inline const std::map<std::string, StreamKernel> stream_kernels{
    {"triad", {3, 3, 2, 1}}, {"copy", {2, 2, 0, 2}},        {"mul", {2, 2, 1, 3}},
    {"add", {3, 3, 1, 4}},   {"dot", {2, 2, 2, 7, "blas"}}, {"nstream", {4, 3, 3}}};

/// Sets `about` and `stands_for` from the axes of a case that STREAM or BabelStream ran.
void describe_stream_case(CaseResult& result);

}  // namespace portbench::results
