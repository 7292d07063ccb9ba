#include "portbench/machine/system_settings.hpp"

#include <fstream>
#include <set>

#include "portbench/bench/text.hpp"

namespace portbench::machine {

std::string read_governor(const std::filesystem::path& root) {
  std::set<std::string> governors;
  std::error_code absent;
  for (const auto& policy :
       std::filesystem::directory_iterator(root / "sys/devices/system/cpu/cpufreq", absent)) {
    if (std::string name; std::ifstream(policy.path() / "scaling_governor") >> name)
      governors.insert(name);
  }
  return bench::join({governors.begin(), governors.end()}, ", ");
}

std::string read_huge_pages(const std::filesystem::path& root) {
  std::ifstream modes(root / "sys/kernel/mm/transparent_hugepage/enabled");
  for (std::string mode; modes >> mode;) {
    if (mode.starts_with('[')) return mode.substr(1, mode.size() - 2);
  }
  return {};
}

}  // namespace portbench::machine
