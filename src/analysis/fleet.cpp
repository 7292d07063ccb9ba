#include "portbench/analysis/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "portbench/results/import.hpp"

namespace portbench::analysis {
namespace {

/// No two real runs share a host, a start and all their times.
std::string identity_of(const results::Result& run) {
  double sum = 0;
  for (const results::CaseResult& each : run.cases)
    sum += each.seconds ? each.seconds->median + each.seconds->best : 0;
  const std::string first =
      run.cases.empty()
          ? ""
          : fmt::format("{}\n{}\n{}", run.cases.front().host, run.cases.front().spec.id,
                        run.cases.front().spec.device.value_or(-1));
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}", run.machine.host, run.machine.label, run.run.started,
                     first, run.cases.size(), sum);
}

}  // namespace

const machine::Gpu* Reading::gpu() const {
  if (!spec().device) return nullptr;
  const auto same = std::ranges::find(node->gpus, result->gpu_uuid, &machine::Gpu::uuid);
  return result->gpu_uuid.empty() || same == node->gpus.end() ? node->find_gpu(*spec().device)
                                                              : &*same;
}

std::string Reading::device_key() const {
  return result->gpu_uuid.empty() ? device_name() : result->gpu_uuid;
}

std::string Reading::device_name() const {
  if (!spec().device) return result->mpi_rank ? fmt::format("rank {}", *result->mpi_rank) : "CPU";
  // Where each rank is shown only its own GPU, all have the number 0.
  const bool is_unclear =
      result->mpi_rank && std::ranges::count(node->gpus, *spec().device, &machine::Gpu::index) > 1;
  return is_unclear ? fmt::format("GPU of rank {}", *result->mpi_rank)
                    : fmt::format("GPU {}", *spec().device);
}

std::string Reading::injected_fault() const {
  return result->injected_fault.empty() ? run->run.injected_fault : result->injected_fault;
}

void Fleet::add(results::Result run, const std::string& file) {
  const auto [earlier, is_new] = files_by_identity_.emplace(identity_of(run), file);
  if (!is_new)
    return repeats_.push_back(
        fmt::format("{} holds the same run as {}, and counts once", file, earlier->second));
  if (!run.complete) incomplete_.push_back(file);

  results::Result& kept = runs_.emplace_back(std::move(run));
  machine::Machine& main = kept.machine;
  if (main.host.empty()) main.host = main.label.empty() ? file : main.label;
  if (main.label.empty()) main.label = main.host;
  std::unordered_map<std::string_view, const machine::Machine*> nodes;
  for (const machine::Machine& node : kept.nodes) nodes.emplace(node.host, &node);
  for (results::CaseResult& each : kept.cases) {
    if (each.host.empty()) each.host = main.host;
    const auto node = nodes.find(each.host);
    if (each.status != results::Status::skipped)
      readings_.push_back({&kept, node == nodes.end() ? &main : node->second, &each});
  }
}

Fleet read_fleet(const std::vector<std::string>& paths) {
  Fleet fleet;
  results::import_each(paths, [&](results::Result run, const std::filesystem::path& file) {
    fleet.add(std::move(run), file.string());
  });
  return fleet;
}

}  // namespace portbench::analysis
