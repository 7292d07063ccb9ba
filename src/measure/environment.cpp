#include "portbench/measure/environment.hpp"

#include <unistd.h>

#include <array>
#include <string_view>

#include "portbench/bench/text.hpp"

namespace portbench::measure {

Environment current_environment() {
  Environment environment;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos)
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

Environment speed_variables(const Environment& environment) {
  constexpr std::array names{
      "OMP_NUM_THREADS",      "OMP_PLACES",           "OMP_PROC_BIND",
      "OMP_WAIT_POLICY",      "OMP_DYNAMIC",          "OMP_SCHEDULE",
      "OMP_THREAD_LIMIT",     "GOMP_CPU_AFFINITY",    "GOMP_SPINCOUNT",
      "KMP_AFFINITY",         "KMP_BLOCKTIME",        "OPENBLAS_CORETYPE",
      "GLIBC_TUNABLES",       "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
      "CUDA_LAUNCH_BLOCKING", "CUDA_MODULE_LOADING",  "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE"};
  Environment kept = environment;
  std::erase_if(kept,
                [&](const auto& variable) { return !bench::contains(names, variable.first); });
  return kept;
}

Environment worker_environment(Environment user, const bench::Case& wanted,
                               const bench::BackendSpec& backend, const machine::Cpu& cpu) {
  // Google Benchmark would take the first as orders, and a library might join the launcher's job.
  for (const char* prefix :
       {"BENCHMARK_", "OMPI_", "OPAL_", "ORTE_", "PRTE_", "PMI_", "PMIX_", "SLURM_"})
    std::erase_if(user,
                  [prefix](const auto& variable) { return variable.first.starts_with(prefix); });
  if (wanted.threads || (!backend.takes_threads && !backend.is_gpu)) {
    user["OMP_NUM_THREADS"] = std::to_string(wanted.threads.value_or(1));
  }
  user.emplace("OMP_NUM_THREADS", std::to_string(cpu.default_threads()));
  if (backend.is_gpu) {
    user.emplace("OMP_WAIT_POLICY",
                 "passive");  // its threads only check, and must not spin meanwhile
  } else if (!user.contains("GOMP_CPU_AFFINITY") && !user.contains("KMP_AFFINITY") &&
             bench::lower_case(user.emplace("OMP_PROC_BIND", "spread").first->second) != "false") {
    const double threads = bench::to_number(user["OMP_NUM_THREADS"]).value_or(1);
    user.emplace("OMP_PLACES", threads > cpu.cores ? "threads" : "cores");
  }
  return user;
}

}  // namespace portbench::measure
