#include "portbench/offers/sections.hpp"

namespace portbench::offers {
namespace {

using Facts = std::vector<std::pair<const char*, std::string>>;

constexpr std::size_t most_nodes_shown = 12;
constexpr std::size_t most_values = 3;

std::string scaled(std::optional<double> value, double unit, const char* name) {
  return value ? fmt::format("{:.0f} {}", *value / unit, name) : "";
}
std::string bytes_text(std::int64_t bytes) { return bytes > 0 ? base::format_bytes(bytes) : ""; }
std::string count_text(int count) { return count > 0 ? std::to_string(count) : ""; }

std::string limits_text(const machine::Cpu& cpu) {
  std::vector<std::string> limits;
  if (cpu.quota_cores) limits.push_back(fmt::format("{:g} cores", *cpu.quota_cores));
  if (cpu.memory_limit_bytes) limits.push_back(bytes_text(*cpu.memory_limit_bytes));
  return limits.empty() && cpu.sockets > 0 ? "none" : base::join(limits, ", ");
}

/// Empty is unknown, and a dash does not apply.
Facts facts_of(const Reading& reading) {
  const machine::Cpu& cpu = reading.node->cpu;
  const results::Run& run = reading.run->run;
  const machine::Gpu gpu = reading.gpu() != nullptr ? *reading.gpu() : machine::Gpu{};
  const bool on_gpu = reading.spec().device.has_value();
  const auto of_gpu = [&](const std::string& value) { return on_gpu ? value : "–"; };
  const results::Build& build = reading.run->build;
  const Names caches = mapped(cpu.cache_levels, [](const machine::CacheLevel& cache) {
    return fmt::format("L{} {} × {}", cache.level, cache.count, bytes_text(cache.bytes));
  });
  const char* const company = run.together ? "all GPUs at once" : "each device alone";
  return {
      {"Hosts", reading.host()},
      {"System", reading.node->os},
      {"GPU", of_gpu(gpu.is_mig ? gpu.name + ", a MIG instance" : gpu.name)},
      {"GPU memory", of_gpu(bytes_text(gpu.memory_bytes))},
      {"GPU cache", of_gpu(bytes_text(gpu.cache_bytes))},
      {"Driver", of_gpu(gpu.driver_release)},
      {"Driver's CUDA", of_gpu(gpu.driver)},
      {"ECC", of_gpu(gpu.tells_ecc() ? (gpu.ecc ? "on" : "off") : "")},
      {"Top core clock", of_gpu(scaled(gpu.core_hertz, 1e6, "MHz"))},
      {"Top memory clock", of_gpu(scaled(gpu.memory_hertz, 1e6, "MHz"))},
      {"Power limit", of_gpu(scaled(gpu.power_limit_watts, 1, "W"))},
      {"Best link", of_gpu(run::link_text(gpu.best_link))},
      {"Memory peak",
       scaled(on_gpu ? gpu.peak_bytes_per_second : cpu.peak_bytes_per_second, 1e9, "GB/s")},
      {"CPU", cpu.model},
      {"Cores", count_text(cpu.cores) + (run.mpi_ranks > 1 ? " a rank" : "")},
      {"NUMA nodes", count_text(cpu.numa_nodes)},
      {"CPU caches",
       caches.empty() ? bytes_text(cpu.cache_bytes.value_or(0)) : base::join(caches, ", ")},
      {"Memory", bytes_text(cpu.memory_bytes)},
      {"Thread binding", on_gpu ? "–" : base::join(reading.result->binding, " ")},
      {"Governor", cpu.governor},
      {"Huge pages", cpu.huge_pages},
      {"Instructions", cpu.instructions},
      {"Cgroup limits", limits_text(cpu)},
      {"Build", std::string(base::trim(build.version + " " + build.commit))},
      {"Measured by", run.tool_name()},
      {"Libraries", build.libraries.empty() ? "–" : run::assignments(build.libraries, ": ", "; ")},
      {"Compilers", run::assignments(build.compilers, ": ", "; ")},
      {"Flags", run::assignments(build.flags, ": ", "; ")},
      {"Environment", run.environment.empty() && !run.command.empty()
                          ? "nothing that bears on speed"
                          : run::assignments(run.environment, "=", "; ")},
      {"Ran", run.mpi_ranks ? fmt::format("{} MPI ranks at once", *run.mpi_ranks)
                            : (run.command.empty() ? "" : company)},
      {"Command", base::join(run.command, " ")},
      {"Started", run.started}};
}

/// With the number of devices, so that the one node with another driver shows.
std::string values_text(const std::map<std::string, std::size_t>& counts) {
  std::vector<std::pair<std::string, std::size_t>> values(counts.begin(), counts.end());
  std::ranges::stable_sort(values, std::greater(), &decltype(values)::value_type::second);
  Names parts;
  for (const auto& [value, count] : values) {
    parts.push_back(value.empty() ? "unknown" : value);
    if (values.size() > 1) parts.back() += fmt::format(" ({})", count);
  }
  return base::join(base::at_most(most_values, parts), ", ");
}

/// The plainest case speaks for the platform.
const Figure& witness_of(const Platform& platform, const Subject& subject) {
  const auto fitness = [&](const auto& entry) {
    return std::pair(entry.second.devices.size(), entry.first == subject.headlines.front());
  };
  return std::ranges::max_element(platform.figures, {}, fitness)->second;
}

std::string power_text(const Figure& figure) {
  const auto watts = figure.result().metric("watts");
  const auto efficiency = figure.result().metric("gb_per_second_per_watt");
  if (!watts || !efficiency) return "unknown";
  return fmt::format("{:.0f} W in {}, {} GB/s per watt", *watts, describe(figure.result()),
                     number_text(*efficiency));
}

std::string warnings_text(const Platform& platform) {
  std::map<std::string, std::size_t> counts;
  for (const auto& entry : platform.figures) {
    for (const DeviceRate& device : entry.second.devices) {
      for (const results::Warning& warning : device.reading->result->warnings)
        ++counts[warning.code == "throttled" ? warning.message : warning.code];
    }
  }
  return counts.empty() ? "none" : run::assignments(counts, ": ", "; ");
}

}  // namespace

Document conditions(const Subject& subject) {
  Names titles{""};
  Rows rows;
  for (const Platform& platform : subject.platforms) {
    if (titles.size() > most_nodes_shown) break;
    titles.push_back(platform.name);
    const Figure& witness = witness_of(platform, subject);
    Facts column = facts_of(*witness.example);
    std::map<std::string_view, std::map<std::string, std::size_t>> counts;
    for (const DeviceRate& device : witness.devices) {
      for (const auto& [name, value] : facts_of(*device.reading)) ++counts[name][value];
    }
    for (auto& [name, text] : column) text = values_text(counts[name]);
    column.insert(column.end(), {{"Power", power_text(witness)},
                                 {"Warnings, in cases", warnings_text(platform)}});
    for (std::size_t k = 0; k < column.size(); ++k) {
      if (rows.size() == k) rows.push_back({{column[k].first}});
      rows[k].push_back({column[k].second});
    }
  }
  std::erase_if(rows, [](const std::vector<Cell>& row) {
    return std::all_of(row.begin() + 1, row.end(),
                       [](const Cell& cell) { return cell.text == "–"; });
  });
  return section("Conditions",
                 "Where devices differ, each value is shown with the number of devices that have "
                 "it. A value that could not be read is shown as unknown.",
                 {}, {render::table(titles, rows, true)});
}

}  // namespace portbench::offers
