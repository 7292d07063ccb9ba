#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "portbench/base/text.hpp"
#include "portbench/kernels/catalog.hpp"
#include "portbench/plan/plan.hpp"

namespace portbench::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

inline constexpr std::int64_t mebibyte = std::int64_t{1} << 20U;
inline constexpr std::int64_t gibibyte = std::int64_t{1} << 30U;

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = std::filesystem::temp_directory_path() / "portbench-test-XXXXXX";
    path_ = mkdtemp(name.data());
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  std::filesystem::path write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << text;
    return path_ / name;
  }

  std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(path_ / name, std::ios::binary).rdbuf();
    return text.str();
  }

 private:
  std::filesystem::path path_;
};

inline const bench::Catalog& catalog() {
  static const bench::Catalog instance = kernels::builtin_catalog();
  return instance;
}

/// 8 cores, 32 MiB of cache and 64 GiB; and GPUs with 50 MiB of cache, 80 GiB and 2000 GB/s.
inline machine::Machine example_machine(int gpus = 0) {
  machine::Machine machine{.label = "node", .host = "node"};
  machine.cpu = {.model = "Example CPU",
                 .cores = 8,
                 .hardware_threads = 16,
                 .cache_bytes = 32 * mebibyte,
                 .caches = 1,
                 .memory_bytes = 64 * gibibyte};
  for (int index = 0; index < gpus; ++index) {
    machine.gpus.push_back({.index = index,
                            .name = "Example GPU",
                            .memory_bytes = 80 * gibibyte,
                            .cache_bytes = 50 * mebibyte,
                            .peak_bytes_per_second = 2e12});
  }
  if (gpus == 0) machine.gpu_obstacle = "no NVIDIA driver was found";
  return machine;
}

/// From flags without their dashes: "kernel=dot rank=1,2".
inline plan::Entries flags(const std::string& text) {
  std::map<std::string, std::vector<std::string>> typed;
  for (const std::string& flag : base::split(text, ' ')) {
    const std::size_t equals = flag.find('=');
    if (!flag.empty()) typed[flag.substr(0, equals)].push_back(flag.substr(equals + 1));
  }
  return plan::entries_from_flags(typed);
}

inline plan::Request request_for(const std::string& config, const plan::Entries& entries) {
  return plan::Request(plan::read_sweeps(config, entries, "tour"));
}

inline plan::Plan plan_for(const std::string& text, int gpus = 0) {
  return plan::make_plan(request_for("", flags(text)), catalog(), example_machine(gpus));
}

inline std::vector<plan::PlannedCase> cases_of(const plan::Plan& plan) {
  std::vector<plan::PlannedCase> cases;
  for (const plan::Group& group : plan.groups)
    cases.insert(cases.end(), group.cases.begin(), group.cases.end());
  return cases;
}

inline std::vector<std::string> ids_of(const plan::Plan& plan) {
  std::vector<std::string> ids;
  for (const plan::PlannedCase& planned : cases_of(plan)) ids.push_back(planned.spec.id);
  return ids;
}

/// The message of the `Error` that `attempt` throws.
template <class Error = base::UsageError, class Attempt>
std::string complaint(const Attempt& attempt) {
  try {
    attempt();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace portbench::test
