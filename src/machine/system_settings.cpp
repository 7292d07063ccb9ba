#include "portbench/machine/system_settings.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "portbench/base/text.hpp"
#include "portbench/machine/system_files.hpp"

namespace portbench::machine {

std::string read_governor(const std::filesystem::path& root) {
  std::set<std::string> governors;
  for (const auto& policy : entries_of(root / "sys/devices/system/cpu/cpufreq"))
    governors.insert(first_word(policy / "scaling_governor"));
  governors.erase("");
  return base::join({governors.begin(), governors.end()}, ", ");
}

std::string read_huge_pages(const std::filesystem::path& root) {
  std::ifstream modes(root / "sys/kernel/mm/transparent_hugepage/enabled");
  for (std::string mode; modes >> mode;) {
    if (mode.starts_with('[')) return mode.substr(1, mode.size() - 2);
  }
  return {};
}

std::optional<double> read_base_hertz(const std::filesystem::path& root) {
  const std::filesystem::path cpu = root / "sys/devices/system/cpu/cpu0";
  for (const auto& [file, unit] : {std::pair{"cpufreq/base_frequency", 1e3},
                                   {"acpi_cppc/nominal_freq", 1e6},
                                   {"cpufreq/bios_limit", 1e3}}) {
    if (const auto number = lone_number(cpu / file); number > 0)
      return static_cast<double>(*number) * unit;
  }
  if (std::filesystem::exists(cpu / "cpufreq"))
    return std::nullopt;  // cpuinfo's would be a moment's
  std::ifstream info(root / "proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (!line.starts_with("cpu MHz")) continue;
    const auto megahertz = base::to_number(base::split(line, ':').back());
    return megahertz > 0 ? std::optional(*megahertz * 1e6) : std::nullopt;
  }
  return std::nullopt;
}

int count_nvidia_gpus(const std::filesystem::path& root) {
  return static_cast<int>(
      std::ranges::count_if(entries_of(root / "sys/bus/pci/devices"), [](const auto& device) {
        return first_word(device / "vendor") == "0x10de" &&
               first_word(device / "class").starts_with("0x03");
      }));
}

}  // namespace portbench::machine
