#pragma once

#include <filesystem>
#include <string>

// Linux's settings that bear on speed. Each is empty where it cannot be read. `root` holds `sys`.
namespace portbench::machine {

/// Of all CPUs; several are joined with commas.
std::string read_governor(const std::filesystem::path& root = "/");

/// The mode of transparent huge pages: `always`, `madvise` or `never`.
std::string read_huge_pages(const std::filesystem::path& root = "/");

}  // namespace portbench::machine
