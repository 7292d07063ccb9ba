#include <algorithm>
#include <charconv>
#include <memory>

#include "portbench/portable/backend/cuda/devices.hpp"

namespace portbench {
namespace {

/// Machine code runs on later minor versions, PTX on everything later, and `90a` on 9.0 alone.
bool runs_on(std::string_view architecture, int capability) {
  int built = 0;
  const char* const end = architecture.data() + architecture.size();
  const auto [rest, error] = std::from_chars(std::to_address(architecture.begin()), end, built);
  if (error != std::errc{}) return true;  // `all` or `native`: a launch will tell
  const std::string_view suffix(rest, end);
  if (suffix.starts_with('a')) return built == capability;
  if (suffix.starts_with('f') || suffix == "-real") {
    return built / 10 == capability / 10 && built <= capability;
  }
  return built <= capability;
}

}  // namespace

std::string detail::missing_code(std::string_view architectures, int capability) {
  for (std::size_t start = 0; start < architectures.size();) {
    const std::size_t comma = std::min(architectures.find(',', start), architectures.size());
    if (runs_on(architectures.substr(start, comma - start), capability)) return {};
    start = comma + 1;
  }
  const std::string wanted = std::to_string(capability);
  return "this build has no code for sm_" + wanted + " (it has " + std::string(architectures) +
         "); rebuild with -DCMAKE_CUDA_ARCHITECTURES=" + wanted;
}

}  // namespace portbench
