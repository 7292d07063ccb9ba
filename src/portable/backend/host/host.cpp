#include "portbench/portable/backend/host/host.hpp"

#include <unistd.h>

namespace portbench {

std::size_t detail::host_cache_bytes() {
  constexpr long typical_bytes = 32L << 20U;  // for processors that do not tell
  static const long reported = sysconf(_SC_LEVEL3_CACHE_SIZE);
  return static_cast<std::size_t>(reported > 0 ? reported : typical_bytes);
}

}  // namespace portbench
