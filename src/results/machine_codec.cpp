#include "portbench/results/members.hpp"

// The part of the codec for a machine's description.
namespace portbench::results {
namespace codec {

void get(const base::Json& json, machine::NumaNode& node) {
  Members{json}("number", node.number)("cores", node.cores)("memory_bytes", node.memory_bytes);
}

void get(const base::Json& json, machine::PcieLink& link) {
  Members{json}("generation", link.generation)("width", link.width);
}

void get(const base::Json& json, machine::CacheLevel& cache) {
  Members{json}("level", cache.level)("bytes", cache.bytes)("count", cache.count);
}

void get(const base::Json& json, machine::Cpu& cpu) {
  const Members members(json);
  members("model", cpu.model)("architecture", cpu.architecture)("cores", cpu.cores);
  members("hardware_threads", cpu.hardware_threads)("numa_nodes", cpu.numa_nodes);
  members("quota_cores", cpu.quota_cores)("cache_bytes", cpu.cache_bytes)("caches", cpu.caches);
  members("memory_bytes", cpu.memory_bytes)("peak_bytes_per_second", cpu.peak_bytes_per_second);
  members("cache_levels", cpu.cache_levels)("sockets", cpu.sockets)("governor", cpu.governor);
  members("memory_limit_bytes", cpu.memory_limit_bytes)("huge_pages", cpu.huge_pages);
  members("instructions", cpu.instructions)("base_hertz", cpu.base_hertz)("nodes", cpu.nodes);
  members("simulated", cpu.is_simulated)("machine_cores", cpu.machine_cores);
}

void get(const base::Json& json, machine::Gpu& gpu) {
  const Members members(json);
  members("index", gpu.index)("name", gpu.name)("uuid", gpu.uuid)("architecture", gpu.architecture);
  members("driver", gpu.driver)("multiprocessors", gpu.multiprocessors)("ecc", gpu.ecc);
  members("memory_bytes", gpu.memory_bytes)("cache_bytes", gpu.cache_bytes);
  members("peak_bytes_per_second", gpu.peak_bytes_per_second)("unavailable", gpu.obstacle);
  members("driver_release", gpu.driver_release)("power_limit_watts", gpu.power_limit_watts);
  members("core_hertz", gpu.core_hertz)("memory_hertz", gpu.memory_hertz)("mig", gpu.is_mig);
  members("f32_over_f64", gpu.f32_over_f64)("l1_bytes", gpu.l1_bytes);
  members("default_power_limit_watts", gpu.default_power_limit_watts);
  members("pcie", gpu.link)("pcie_best", gpu.best_link);
}

}  // namespace codec

namespace {

base::Json encode_link(const machine::PcieLink& link) {
  return {{"generation", base::or_null(link.generation)}, {"width", base::or_null(link.width)}};
}

base::Json encode_gpu(const machine::Gpu& gpu) {
  return {{"index", gpu.index},
          {"name", gpu.name},
          {"uuid", gpu.uuid},
          {"architecture", gpu.architecture},
          {"driver", gpu.driver},
          {"multiprocessors", gpu.multiprocessors},
          {"memory_bytes", gpu.memory_bytes},
          {"cache_bytes", gpu.cache_bytes},
          {"ecc", gpu.ecc},
          {"mig", gpu.is_mig},
          {"f32_over_f64", base::or_null(gpu.f32_over_f64)},
          {"peak_bytes_per_second", base::or_null(gpu.peak_bytes_per_second)},
          {"driver_release", base::or_null(gpu.driver_release)},
          {"core_hertz", base::or_null(gpu.core_hertz)},
          {"memory_hertz", base::or_null(gpu.memory_hertz)},
          {"power_limit_watts", base::or_null(gpu.power_limit_watts)},
          {"default_power_limit_watts", base::or_null(gpu.default_power_limit_watts)},
          {"l1_bytes", gpu.l1_bytes},
          {"pcie", encode_link(gpu.link)},
          {"pcie_best", encode_link(gpu.best_link)},
          {"unavailable", base::or_null(gpu.obstacle)}};
}

}  // namespace

base::Json encode(const machine::Machine& machine) {
  const machine::Cpu& cpu = machine.cpu;
  base::Json levels = base::Json::array();
  for (const machine::CacheLevel& cache : cpu.cache_levels)
    levels.push_back({{"level", cache.level}, {"bytes", cache.bytes}, {"count", cache.count}});
  base::Json nodes = base::Json::array();
  for (const machine::NumaNode& node : cpu.nodes)
    nodes.push_back(
        {{"number", node.number}, {"cores", node.cores}, {"memory_bytes", node.memory_bytes}});
  base::Json gpus = base::Json::array();
  for (const machine::Gpu& gpu : machine.gpus) gpus.push_back(encode_gpu(gpu));
  return {{"label", machine.label},
          {"host", base::or_null(machine.host)},
          {"os", base::or_null(machine.os)},
          {"cpu",
           {{"model", base::or_null(cpu.model)},
            {"architecture", base::or_null(cpu.architecture)},
            {"cores", cpu.cores},
            {"hardware_threads", cpu.hardware_threads},
            {"numa_nodes", cpu.numa_nodes},
            {"machine_cores", cpu.machine_cores},
            {"nodes", nodes},
            {"simulated", cpu.is_simulated},
            {"base_hertz", base::or_null(cpu.base_hertz)},
            {"quota_cores", base::or_null(cpu.quota_cores)},
            {"cache_bytes", base::or_null(cpu.cache_bytes)},
            {"caches", cpu.caches},
            {"cache_levels", levels},
            {"sockets", cpu.sockets},
            {"governor", base::or_null(cpu.governor)},
            {"huge_pages", base::or_null(cpu.huge_pages)},
            {"instructions", base::or_null(cpu.instructions)},
            {"memory_limit_bytes", base::or_null(cpu.memory_limit_bytes)},
            {"memory_bytes", cpu.memory_bytes},
            {"peak_bytes_per_second", base::or_null(cpu.peak_bytes_per_second)}}},
          {"gpus", gpus},
          {"gpus_on_bus", machine.gpus_on_bus},
          {"gpus_unavailable", base::or_null(machine.gpu_obstacle)}};
}

void decode(const base::Json& json, machine::Machine& machine) {
  const codec::Members members(json);
  members("label", machine.label)("host", machine.host)("os", machine.os)("cpu", machine.cpu);
  members("gpus", machine.gpus)("gpus_unavailable", machine.gpu_obstacle);
  members("gpus_on_bus", machine.gpus_on_bus);
}

}  // namespace portbench::results
