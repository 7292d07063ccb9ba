#pragma once

#include <cstddef>
#include <stdexcept>
#include <string_view>

#include "portbench/portable/config.hpp"

namespace portbench {

/// Thrown for an invalid argument, such as a bad shape, an index out of range, or operands that do
/// not match.
class InvalidArgument : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Thrown when a back end fails, as when a CUDA call returns an error.
class BackendError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class OutOfMemory : public BackendError {
 public:
  OutOfMemory(std::size_t bytes, std::string_view memory);
};

namespace detail {
/// Throws InvalidArgument. `format` holds up to three `%lld`, so that kernels can print it too.
[[noreturn]] void throw_invalid(const char* format, Index a, Index b, Index c);
}  // namespace detail

}  // namespace portbench
