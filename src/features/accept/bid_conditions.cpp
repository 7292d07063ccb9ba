#include "portbench/accept/bid_conditions.hpp"

#include <set>

#include "portbench/import/hardware.hpp"

namespace portbench::accept {
namespace {

/// What a tool that stops sampling by itself takes at the least.
constexpr std::int64_t fewest_adaptive_samples = 3;
/// The memory that a driver or a kernel reports moves by a percent or so between its releases.
constexpr double reported_memory_share = 0.97;
/// Two sockets of an EPYC 9684X have 2304 MiB.
constexpr std::int64_t largest_cpu_cache_bytes = std::int64_t{2304} << 20U;

/// The count that was asked for, which a delivery can be asked for too.
std::int64_t samples_to_ask(const Reading& reading) {
  const std::int64_t count = reading.result->seconds->sample_count();
  const auto fixes_it = [&](const results::Sweep& sweep) {
    return sweep.contains("samples") && base::contains(sweep.at("samples"), std::to_string(count));
  };
  const bool is_fixed = !reading.result->stands_for.empty() || reading.result->iterations ||
                        std::ranges::any_of(reading.run->run.sweeps, fixes_it);
  return is_fixed ? count : std::min(count, fewest_adaptive_samples);
}

std::optional<std::int64_t> least_memory(std::int64_t bytes) {
  const auto gibibytes =
      static_cast<std::int64_t>(reported_memory_share * static_cast<double>(bytes) / 0x1p30);
  return gibibytes > 0 ? std::optional(gibibytes << 30U) : std::nullopt;
}

/// Nothing unless all the readings have one.
template <class Name>
Names patterns_of(const Readings& readings, const Name& name) {
  std::set<std::string> patterns;
  for (const Reading* reading : readings) patterns.insert(as_pattern(name(*reading)));
  return patterns.contains("") ? Names() : Names(patterns.begin(), patterns.end());
}

template <class Value>
auto least_of(const Readings& readings, const Value& value) {
  return std::ranges::min(mapped(readings, [&](const Reading* each) { return value(*each); }));
}

}  // namespace

std::string as_pattern(std::string text) {
  for (const std::string_view mark : {"\\", "*", "?", "["})
    text = base::replaced(text, mark, "\\" + std::string(mark));
  return text;
}

Names model_patterns(const Readings& readings) {
  return patterns_of(readings, std::mem_fn(&Reading::model));
}

std::int64_t gpus_in_each_host(const Readings& readings) {
  return least_of(readings, [](const Reading& each) {
    return std::ranges::count(each.node->gpus, each.model(), &machine::Gpu::name);
  });
}

void add_gpu_facts(const Readings& readings, Rule& rule) {
  const auto least = [&](const auto& value) {
    return least_of(readings, [&](const Reading& each) {
      return value(each.gpu() != nullptr ? *each.gpu() : machine::Gpu{});
    });
  };
  rule.models = model_patterns(readings);
  rule.min_memory_bytes = least_memory(least([](const auto& gpu) { return gpu.memory_bytes; }));
  rule.min_power_watts = least([](const auto& gpu) { return gpu.power_limit_watts; });
  if (least([](const auto& gpu) { return gpu.tells_ecc() && gpu.ecc ? 1 : 0; }) == 1)
    rule.ecc = true;
}

void add_host_facts(const Readings& readings, Rule& rule) {
  rule.cpu_models = patterns_of(readings, [](const Reading& each) { return each.node->cpu.model; });
  rule.min_ram_bytes = least_memory(
      least_of(readings, [](const Reading& each) { return each.node->cpu.ram_bytes(); }));
  if (const int cores =
          least_of(readings, [](const Reading& each) { return each.node->cpu.all_cores(); });
      cores > 0)
    rule.min_cores = cores;
  if (const double rate = least_of(
          readings, [](const Reading& each) { return each.node->network_bytes_per_second(); });
      rate > 0)
    rule.min_port_rate = rate;
}

std::int64_t devices_on_each_host(const Readings& readings) {
  return std::ranges::min(
      mapped(results::grouped(readings, &Reading::host), imports::count_devices));
}

void add_counts(const Readings& readings, Rule& rule) {
  std::int64_t samples = INT64_MAX;
  for (const Reading* reading : readings) {
    samples = std::min(samples, samples_to_ask(*reading));
    rule.allows_cache =
        rule.allows_cache || (rule.min && rule.min_unit == Merit::bytes_per_second &&
                              reading->fits_in_cache() && !rule.names_size_of(*reading));
  }
  if (samples > 1) rule.min_samples = samples;
  const std::int64_t devices = devices_on_each_host(readings);
  if (devices > 1 || readings.front()->spec().device) rule.devices = devices;
  rule.together = devices > 1 && std::ranges::all_of(readings, [](const Reading* each) {
                    return each->run->run.is_together();
                  });
}

void add_implied_cache(const Readings& readings, Rule& rule) {
  std::int64_t cache = largest_cpu_cache_bytes;
  for (const Reading* reading : readings) {
    if (reading->spec().device || reading->cache_bytes() || reading->result->stands_for.empty())
      return;
    cache = std::min(cache, reading->result->about.array_bytes.value_or(0) / 4);
  }
  if (cache > results::large_cache_bytes) rule.cache_bytes = cache;
}

}  // namespace portbench::accept
