#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace portbench::machine {

/// What the kernel and this process's cgroups, version 1 or 2, allow.
struct Limits {
  std::int64_t memory_bytes = 0;
  /// What could be allocated now, counting caches that the kernel would give up.
  std::int64_t available_bytes = 0;
  std::optional<double> quota_cores;
  std::optional<std::int64_t> memory_limit_bytes;  ///< a cgroup's, if it is below the machine's
};

/// `root` holds `proc` and `sys`.
Limits read_limits(const std::filesystem::path& root = "/");

}  // namespace portbench::machine
