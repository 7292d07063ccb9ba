#include <set>

#include "portbench/run/report.hpp"

namespace portbench::run {
namespace {

using base::format_bytes;

std::string listed(std::vector<std::string> parts) {
  std::erase(parts, "");
  return base::join(parts, ", ");
}

std::string peak_text(const std::optional<double>& peak) {
  return peak ? "peak " + base::quantity_text(*peak, base::unit_named("GB/s")) : "";
}

std::string cpu_text(const machine::Cpu& cpu) {
  if (cpu.cores == 0) return cpu.model;
  return listed(
      {cpu.model, base::counted(cpu.cores, "core"),
       cpu.hardware_threads > cpu.cores ? fmt::format("{} threads", cpu.hardware_threads) : "",
       cpu.quota_cores ? fmt::format("quota {:g}", *cpu.quota_cores) : "",
       cpu.numa_nodes > 1 ? fmt::format("{} NUMA nodes", cpu.numa_nodes) : "",
       cpu.cache_bytes ? format_bytes(*cpu.cache_bytes) + " cache" : "",
       format_bytes(cpu.memory_bytes) + " memory", peak_text(cpu.peak_bytes_per_second)});
}

std::string gpu_text(const machine::Gpu& gpu) {
  if (gpu.multiprocessors == 0) return gpu.name;
  return listed(
      {gpu.name, gpu.is_mig ? "a MIG instance" : "", fmt::format("{} SMs", gpu.multiprocessors),
       format_bytes(gpu.cache_bytes) + " cache", format_bytes(gpu.memory_bytes) + " memory",
       peak_text(gpu.peak_bytes_per_second), link_text(gpu.best_link)});
}

}  // namespace

std::string link_text(const machine::PcieLink& link) {
  if (!link.generation || !link.width) return {};
  return fmt::format("PCIe Gen {} x{}", *link.generation, *link.width);
}

std::vector<Fact> machine_summary(const Machine& machine, const results::Build& build) {
  std::vector<Fact> facts{{"Machine", listed({machine.label, machine.os})},
                          {"CPU", cpu_text(machine.cpu)}};
  for (std::size_t first = 0, last = 0; first < machine.gpus.size(); first = ++last) {
    const std::string text = gpu_text(machine.gpus[first]);
    while (last + 1 < machine.gpus.size() && gpu_text(machine.gpus[last + 1]) == text) ++last;
    const std::string range = last > first ? fmt::format("-{}", machine.gpus[last].index) : "";
    facts.push_back({fmt::format("GPU {}{}", machine.gpus[first].index, range), text});
  }
  std::vector<std::string> parts{build.version.empty() ? "" : "portbench " + build.version,
                                 build.commit};
  for (const char* language : {"cxx", "cuda"}) {
    if (build.compilers.contains(language)) parts.push_back(build.compilers.at(language));
  }
  for (const auto& [name, version] : build.libraries)
    parts.push_back(fmt::format("{} {}", name, version));
  facts.push_back({"Build", listed(parts)});
  std::erase_if(facts, [](const Fact& fact) { return fact.text.empty(); });
  return facts;
}

std::vector<Fact> result_facts(const Result& result) {
  std::vector<Fact> facts = machine_summary(result.machine, result.build);
  if (!result.run.tool.empty()) facts.push_back({"Tool", result.run.tool});
  if (result.run.mpi_ranks > 1) {
    std::set<std::optional<int>> ranks;  // a file for each node holds only some of a job's
    for (const CaseResult& each : result.cases) ranks.insert(each.mpi_rank);
    facts.push_back({"MPI", fmt::format("{} of {} ranks; the CPU above is one rank's share",
                                        ranks.size(), *result.run.mpi_ranks)});
  }
  if (!result.run.injected_fault.empty()) {
    facts.push_back(
        {"Fault", result.run.injected_fault + " was injected; these are not real results"});
  }
  return facts;
}

}  // namespace portbench::run
