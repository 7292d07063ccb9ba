#include "portbench/portable/error.hpp"

#include <array>
#include <cstdio>
#include <string>

namespace portbench {

OutOfMemory::OutOfMemory(std::size_t bytes, std::string_view memory)
    : BackendError("cannot allocate " + std::to_string(bytes) + " bytes of " + std::string(memory) +
                   " memory") {}

void detail::throw_invalid(const char* format, Index a, Index b, Index c) {
  std::array<char, 256> text{};
  std::snprintf(text.data(), text.size(), format, static_cast<long long>(a),
                static_cast<long long>(b), static_cast<long long>(c));
  throw InvalidArgument(text.data());
}

}  // namespace portbench
