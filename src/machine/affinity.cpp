#include "portbench/machine/affinity.hpp"

#include <omp.h>
#include <sched.h>

namespace portbench::machine {
namespace {

/// Room for 8192 CPUs, the most that Linux is built for.
struct Mask {
  cpu_set_t sets[8];
  bool known;

  bool has(std::size_t cpu) const { return CPU_ISSET_S(cpu, sizeof(sets), sets) != 0; }
};

constinit Mask start_mask{};

__attribute__((no_sanitize("address", "thread", "undefined"))) void save_start_mask(
    int /*argc*/, char** /*argv*/, char** /*environment*/) {
  start_mask.known = sched_getaffinity(0, sizeof(start_mask.sets), start_mask.sets) == 0;
}

// Only this section runs before the constructors of shared libraries.
__attribute__((section(".preinit_array"), used)) void (*const early_hook)(int, char**,
                                                                          char**) = save_start_mask;

}  // namespace

std::string own_cpus() {
  Mask mask{};
  if (sched_getaffinity(0, sizeof(mask.sets), mask.sets) != 0) return {};
  std::string text;
  for (std::size_t cpu = 0; cpu < 8 * sizeof(mask.sets); ++cpu) {
    if (!mask.has(cpu)) continue;
    const std::size_t first = cpu;
    while (mask.has(cpu + 1)) ++cpu;
    if (!text.empty()) text += ',';
    text += std::to_string(first);
    if (cpu > first) text.append("-").append(std::to_string(cpu));
  }
  return text;
}

void restore_start_affinity() {
  if (start_mask.known) sched_setaffinity(0, sizeof(start_mask.sets), start_mask.sets);
}

std::vector<std::string> thread_bindings(int threads) {
  std::vector<std::string> bindings(threads);
#pragma omp parallel num_threads(threads)
  {
    bindings[omp_get_thread_num()] = own_cpus();
#pragma omp barrier
#pragma omp single
    bindings.resize(omp_get_num_threads());
  }
  return bindings;
}

}  // namespace portbench::machine
