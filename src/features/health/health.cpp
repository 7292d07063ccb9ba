#include "portbench/health/health.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "portbench/base/text.hpp"
#include "portbench/base/units.hpp"
#include "portbench/health/examination.hpp"

namespace portbench::health {

Cases Examination::timed(bench::Probe probe) const {
  Cases found = cases;
  std::erase_if(found, [&](const results::CaseResult* each) {
    return each->about.probe != probe || !each->seconds || each->seconds->best <= 0;
  });
  return found;
}

std::optional<double> highest(const Cases& cases, const std::string& sensor) {
  std::optional<double> most;
  for (const results::CaseResult* each : cases) {
    const auto value = each->metrics.find(sensor);
    if (value != each->metrics.end()) most = std::max(value->second, most.value_or(value->second));
  }
  return most;
}

bool add_failures(Examination& device, const std::string& topic, const Cases& cases,
                  const std::string& advice) {
  const std::size_t before = device.findings.size();
  for (const results::Status status : {results::Status::wrong, results::Status::error}) {
    const auto first = std::ranges::find(cases, status, &results::CaseResult::status);
    if (first == cases.end()) continue;
    const bool is_wrong = status == results::Status::wrong;
    const std::optional<double> when = (*first)->burn_in_seconds;
    const auto others = std::ranges::count(cases, status, &results::CaseResult::status) - 1;
    device.add(topic, is_wrong ? State::wrong : State::could_not_run,
               fmt::format("{} {}{}{}: {}{}", (*first)->spec.kernel,
                           is_wrong ? "gave a wrong answer" : "could not run",
                           when ? fmt::format(" {:.0f} s into the burn-in", *when) : "",
                           others > 0 ? fmt::format(", and the same holds for {} more case{}",
                                                    others, others == 1 ? "" : "s")
                                      : "",
                           (*first)->reason, is_wrong ? "; " + advice : ""));
  }
  return device.findings.size() > before;
}

namespace {

bool tests_cells(const results::CaseResult* each) {
  return each->about.probe == bench::Probe::cells;
}

void judge_answers(Examination& device) {
  Cases cases = device.cases;
  std::erase_if(cases, tests_cells);
  if (add_failures(device, "answers", cases, "take the device out of service")) return;
  const auto passed =
      std::ranges::count(cases, results::Status::passed, &results::CaseResult::status);
  if (passed == 0) return device.add("answers", State::no_evidence, "no check of its answers ran");
  device.add("answers", State::passed, fmt::format("all {} checks gave the right answers", passed));
}

void judge_cells(Examination& device, std::int64_t tested_on_host) {
  Cases cases = device.cases;
  std::erase_if(cases, std::not_fn(tests_cells));
  if (add_failures(device, "memory", cases,
                   device.gpu != nullptr ? "replace the GPU" : "find and replace the bad DIMM"))
    return;
  if (cases.empty() || cases.front()->status != results::Status::passed)
    return device.add("memory", State::no_evidence, "the test of its memory did not run");
  const std::int64_t tested = cases.front()->about.footprint_bytes.value_or(0);
  const std::int64_t total =
      device.gpu != nullptr ? device.gpu->memory_bytes : device.node->cpu.memory_bytes;
  device.add("memory", State::passed,
             fmt::format("{} of {} of memory held {:.0f} patterns", base::format_bytes(tested),
                         base::format_bytes(total), highest(cases, "patterns").value_or(0)));
  if ((device.gpu != nullptr ? tested : tested_on_host) < total / 2)
    device.add("memory", State::doubtful,
               "over half of its memory was in use, or left out by --memory");
}

/// A GPU's UUID, or else a CPU's MPI rank.
using DeviceKey = std::pair<std::string, std::optional<int>>;

/// Every device of the host, whether it has cases or not.
std::map<DeviceKey, Examination> devices_of(const machine::Machine& node, const Cases& cases) {
  std::map<DeviceKey, Examination> devices;
  std::set<std::optional<int>> ranks;
  for (const results::CaseResult* each : cases) ranks.insert(each->mpi_rank);
  for (const machine::Gpu& gpu : node.gpus) {
    // A launcher may show each rank only its own GPU, which is then number 0 for all.
    const bool is_ambiguous = std::ranges::count(node.gpus, gpu.index, &machine::Gpu::index) > 1;
    devices[{gpu.uuid.empty() ? std::to_string(gpu.index) : gpu.uuid, {}}] = {
        is_ambiguous ? gpu.uuid : fmt::format("GPU {}", gpu.index), &node, &gpu};
  }
  static const machine::Gpu unknown_gpu;
  for (const results::CaseResult* each : cases) {
    const std::optional<int> gpu = each->spec.device;
    DeviceKey key{"", each->mpi_rank};
    std::string name =
        ranks.size() > 1 ? fmt::format("CPU of rank {}", key.second.value_or(0)) : "CPU";
    if (gpu) {
      key = {each->gpu_uuid.empty() ? std::to_string(*gpu) : each->gpu_uuid, {}};
      name = fmt::format("GPU {}", *gpu);
    }
    Examination& device =
        devices.try_emplace(key, Examination{name, &node, gpu ? &unknown_gpu : nullptr})
            .first->second;
    (each->burn_in_seconds ? device.burn_in : device.cases).push_back(each);
    device.shares_node = ranks.size() > 1;
  }
  if (devices.empty() || !devices.begin()->first.first.empty()) devices[{}] = {"CPU", &node};
  return devices;
}

/// Whether --backend or --device may have left devices out.
bool selects_devices(const results::Result& result) {
  return std::ranges::any_of(result.run.sweeps, [](const results::Sweep& sweep) {
    return sweep.contains("device") ||
           (sweep.contains("backend") && !base::contains(sweep.at("backend"), "all"));
  });
}

void examine(Examination& device, const results::Result& result, std::int64_t tested_on_host) {
  if (device.cases.empty() && selects_devices(result))
    return device.add("all", State::not_asked, "it was not selected");
  if (device.cases.empty())
    return device.add("all", State::no_evidence, "the run did not reach it");
  const results::Health& asked = *result.health;
  judge_answers(device);
  judge_cells(device, tested_on_host);
  judge_bandwidth(device);
  judge_arithmetic(device);
  device.gpu != nullptr ? judge_link(device) : judge_numa(device);
  judge_ecc(device);
  judge_cooling(device);
  if (asked.burn_in_seconds) judge_burn_in(device, *asked.burn_in_seconds);
}

/// An affinity mask, a quota or OMP_NUM_THREADS may have kept the check to some of the cores.
void add_idle_cores(const machine::Machine& node, const Cases& cases,
                    std::vector<judge::Entry>& findings) {
  std::map<std::optional<int>, int> threads_by_rank;
  for (const results::CaseResult* each : cases) {
    if (each->about.probe == bench::Probe::arithmetic && !each->spec.device &&
        !each->burn_in_seconds && each->seconds)
      threads_by_rank[each->mpi_rank] = each->spec.threads.value_or(1);
  }
  int threads = 0;
  for (const auto& entry : threads_by_rank) threads += entry.second;
  if (threads == 0 || threads >= node.cpu.machine_cores) return;
  findings.push_back(
      finding("CPU", "cores", State::doubtful,
              fmt::format("only {} of its {} cores were used; check the affinity mask, the "
                          "cgroup's quota and OMP_NUM_THREADS",
                          threads, node.cpu.machine_cores)));
}

std::vector<judge::Entry> host_findings(const machine::Machine& node, const Cases& cases,
                                        const results::Result& result) {
  std::int64_t tested_on_host = 0;
  for (const results::CaseResult* each : cases) {
    if (tests_cells(each) && !each->spec.device && !each->burn_in_seconds)
      tested_on_host += each->about.footprint_bytes.value_or(0);
  }
  std::vector<judge::Entry> findings;
  for (auto& entry : devices_of(node, cases)) {
    examine(entry.second, result, tested_on_host);
    std::ranges::move(entry.second.findings, std::back_inserter(findings));
  }
  add_idle_cores(node, cases, findings);
  if (node.gpus_on_bus > std::ssize(node.gpus)) {
    const auto is_on_gpu = [](const results::CaseResult* each) {
      return each->spec.device.has_value();
    };
    const bool are_asked =
        !selects_devices(result) ||
        (!result.run.sweeps.front().contains("device") && std::ranges::any_of(cases, is_on_gpu));
    const State state = node.gpus.empty() ? State::could_not_run : State::no_evidence;
    findings.push_back(finding(
        "GPUs", "all", are_asked ? state : State::not_asked,
        fmt::format("{} are on the PCI bus and CUDA shows {}; {}", node.gpus_on_bus,
                    node.gpus.size(),
                    node.gpus.empty()
                        ? node.gpu_obstacle
                        : "check nvidia-smi and CUDA_VISIBLE_DEVICES, or choose with --device")));
  }
  return findings;
}

}  // namespace

judge::Judgement judgement_of(const results::Result& result, judge::Policy policy,
                              bool names_hosts) {
  std::map<std::string, Cases> by_host;
  for (const results::CaseResult& each : result.cases)
    by_host[result.nodes.empty() ? result.machine.host : each.host].push_back(&each);
  judge::Judgement judgement{policy, titles};
  std::vector<judge::Entry>& findings = judgement.entries;
  std::size_t most_gpus = 0;
  for (const machine::Machine& node : result.nodes)
    most_gpus = std::max(most_gpus, node.gpus.size());
  for (const machine::Machine& node :
       result.nodes.empty() ? std::span(&result.machine, 1) : std::span(result.nodes)) {
    const std::string host = names_hosts || result.nodes.size() > 1 ? node.host + " " : "";
    for (const judge::Entry& found : host_findings(node, by_host[node.host], result))
      findings.push_back(
          {host + found.group, host + found.name, found.state, found.word, found.text});
    if (node.gpus.size() < most_gpus)
      findings.push_back(
          finding(host + "GPUs", "count", State::no_evidence,
                  fmt::format("it has {}, and another node has {}", node.gpus.size(), most_gpus)));
  }
  if (!result.complete)
    findings.push_back(finding("The run", "all", State::failed, "it was stopped before its end"));
  std::ranges::stable_sort(findings, std::greater(), [](const judge::Entry& each) {
    return each.state == State::not_asked ? State::doubtful : each.state;
  });
  return judgement;
}

}  // namespace portbench::health
