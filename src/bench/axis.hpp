#pragma once

#include <string>
#include <vector>

#include "portbench/bench/case.hpp"

// The axes of a case by name, for code that compares cases along one of them. Any other name is
// taken for a parameter of the kernel.
namespace portbench::bench {

inline const std::vector<std::string> axis_names{"backend", "kernel", "impl", "type",    "layout",
                                                 "rank",    "traits", "size", "extents", "threads",
                                                 "device",  "offset", "cache"};

/// The case's value of an axis, as its flag takes it. It is empty if the case lacks that axis.
std::string axis_value(const Case& spec, const std::string& axis);

/// The case without that axis, and without the values that follow from it.
Case without_axis(Case spec, const std::string& axis);

/// A text that two cases share if they have the same value of every axis.
std::string axes_key(const Case& spec);

}  // namespace portbench::bench
