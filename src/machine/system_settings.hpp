#pragma once

#include <filesystem>
#include <optional>
#include <string>

// Linux's settings that bear on speed. Each is empty where it cannot be read. `root` holds `sys`.
namespace portbench::machine {

/// Of all CPUs; several are joined with commas.
std::string read_governor(const std::filesystem::path& root = "/");

/// The mode of transparent huge pages: `always`, `madvise` or `never`.
std::string read_huge_pages(const std::filesystem::path& root = "/");

/// The clock that the processor holds on all cores. Without cpufreq, as in a virtual machine, it is
/// the one that /proc/cpuinfo gives.
std::optional<double> read_base_hertz(const std::filesystem::path& root = "/");

/// NVIDIA's GPUs on the PCI bus, whether a driver serves them or not.
int count_nvidia_gpus(const std::filesystem::path& root = "/");

}  // namespace portbench::machine
