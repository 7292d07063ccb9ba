#include "portbench/analysis/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <unordered_map>

#include "portbench/results/import.hpp"

namespace portbench::analysis {
namespace {

/// Parsing is most of a fleet's time. Each file's text is in memory meanwhile.
constexpr std::size_t files_read_at_once = 4;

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
  // Of a job's ranks, only the one that writes the file gives its fault to the run.
  const auto mark = std::ranges::find(result->warnings, "injected_fault", &results::Warning::code);
  if (mark == result->warnings.end()) return run->run.injected_fault;
  const std::string fault = mark->message.substr(mark->message.rfind(' ') + 1);
  return fault.empty() ? "of unknown kind" : fault;
}

Unit unit_of(const results::CaseResult& result) {
  if (result.bytes > 0) return Unit::bytes_per_second;
  return result.items > 0 ? Unit::items_per_second : Unit::runs_per_second;
}

double work_of(const results::CaseResult& result) {
  return static_cast<double>(
      result.bytes > 0 ? *result.bytes : std::max<std::int64_t>(result.items.value_or(1), 1));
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
  std::vector<std::filesystem::path> files;
  for (const std::string& path : paths)
    std::ranges::move(results::files_at(path), std::back_inserter(files));

  Fleet fleet;
  std::vector<std::future<results::Result>> runs;
  for (std::size_t n = 0; n < files.size(); ++n) {
    while (runs.size() < std::min(n + files_read_at_once, files.size()))
      runs.push_back(std::async(std::launch::async, results::import_result, files[runs.size()]));
    fleet.add(runs[n].get(), files[n].string());
  }
  return fleet;
}

}  // namespace portbench::analysis
