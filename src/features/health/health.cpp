#include <nlohmann/json.hpp>
#include <set>
#include <span>

#include "portbench/base/statistics.hpp"
#include "portbench/base/units.hpp"
#include "portbench/health/examination.hpp"
#include "portbench/machine/kernel_log.hpp"
#include "portbench/run/report.hpp"

namespace portbench::health {

bool add_failures(Examination& device, const std::string& topic, const Cases& cases,
                  const std::string& advice) {
  const std::size_t before = device.findings.size();
  for (const Status status : {Status::wrong, Status::error}) {
    const auto first = std::ranges::find(cases, status, &CaseResult::status);
    if (first == cases.end()) continue;
    const bool is_wrong = status == Status::wrong;
    const std::optional<double> when = (*first)->burn_in_seconds;
    const auto others = std::ranges::count(cases, status, &CaseResult::status) - 1;
    std::string text =
        (*first)->spec.kernel + (is_wrong ? " gave a wrong answer" : " could not run");
    if (when) text += fmt::format(" {:.0f} s into the burn-in", *when);
    if (others > 0) text += ", and the same holds for " + base::counted(others, "more case");
    text += ": " + (*first)->reason + (is_wrong ? "; " + advice : "");
    device.add(topic, is_wrong ? State::wrong : State::could_not_run, text);
  }
  return device.findings.size() > before;
}

namespace {

bool tests_cells(const CaseResult* each) { return each->about.probe == Probe::cells; }

void judge_answers(Examination& device) {
  const Cases cases = filtered(device.cases, std::not_fn(tests_cells));
  if (add_failures(device, "answers", cases, "take the device out of service")) return;
  const auto passed = std::ranges::count(cases, Status::passed, &CaseResult::status);
  if (passed == 0) return device.add("answers", State::no_evidence, "no check of its answers ran");
  device.add("answers", State::passed, fmt::format("all {} checks gave the right answers", passed));
}

void judge_cells(Examination& device, std::int64_t tested_on_host) {
  const Cases cases = filtered(device.cases, tests_cells);
  const bool is_gpu = device.gpu != nullptr;
  const char* const advice = is_gpu ? "replace the GPU" : "find and replace the bad DIMM";
  if (add_failures(device, "memory", cases, advice)) return;
  if (cases.empty() || cases.front()->status != Status::passed)
    return device.add("memory", State::no_evidence, "the test of its memory did not run");
  const std::int64_t tested = cases.front()->about.footprint_bytes.value_or(0);
  const std::int64_t total = is_gpu ? device.gpu->memory_bytes : device.node->cpu.memory_bytes;
  device.add("memory", State::passed,
             fmt::format("{} of {} of memory held {:.0f} patterns", base::format_bytes(tested),
                         base::format_bytes(total), highest(cases, "patterns").value_or(0)));
  if ((is_gpu && !device.gpu->is_integrated ? tested : tested_on_host) < total / 2)
    device.add("memory", State::doubtful,
               "over half of its memory was in use, or left out by --memory");
}

using Findings = std::vector<judge::Entry>;
/// A GPU's UUID, or else a CPU's MPI rank.
using DeviceKey = std::pair<std::string, std::optional<int>>;

/// Every device of the host, whether it has cases or not.
std::map<DeviceKey, Examination> devices_of(const machine::Machine& node, const Cases& cases) {
  std::map<DeviceKey, Examination> devices;
  std::set<std::optional<int>> ranks;
  for (const CaseResult* each : cases) ranks.insert(each->mpi_rank);
  for (const machine::Gpu& gpu : node.gpus) {
    // A launcher may show each rank only its own GPU, which is then number 0 for all.
    const bool is_ambiguous = std::ranges::count(node.gpus, gpu.index, &machine::Gpu::index) > 1;
    devices[{gpu.uuid.empty() ? std::to_string(gpu.index) : gpu.uuid, {}}] = {
        is_ambiguous ? gpu.uuid : fmt::format("GPU {}", gpu.index), &node, &gpu};
  }
  static const machine::Gpu unknown_gpu;
  for (const CaseResult* each : cases) {
    const std::optional<int> gpu = each->spec.device;
    DeviceKey key{"", each->mpi_rank};
    std::string name =
        ranks.size() > 1 ? fmt::format("CPU of rank {}", key.second.value_or(0)) : "CPU";
    if (gpu) {
      key = {each->gpu_uuid.empty() ? std::to_string(*gpu) : each->gpu_uuid, {}};
      name = fmt::format("GPU {}", *gpu);
    }
    devices.try_emplace(key, Examination{name, &node, gpu ? &unknown_gpu : nullptr});
    Examination& device = devices.at(key);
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
  judge_answers(device);
  judge_cells(device, tested_on_host);
  judge_bandwidth(device);
  judge_arithmetic(device);
  if (device.gpu != nullptr) {
    judge_link(device, result.health->burn_in_seconds.value_or(0));
    judge_nvlink(device);
    judge_log(device);
  } else {
    judge_numa(device);
  }
  judge_ecc(device);
  judge_cooling(device);
  if (const auto seconds = result.health->burn_in_seconds) judge_burn_in(device, *seconds);
}

/// An affinity mask, a quota or OMP_NUM_THREADS may have kept the check to some of the cores.
void add_idle_cores(const machine::Machine& node, const Cases& cases, Findings& findings) {
  std::map<std::optional<int>, int> threads_by_rank;
  for (const CaseResult* each : cases) {
    if (each->about.probe == Probe::arithmetic && !each->spec.device && !each->burn_in_seconds &&
        each->seconds)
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

/// A GPU that is only hidden, as in a container, has a driver and no fault in the log.
void add_absent_gpus(const machine::Machine& node, const Cases& cases,
                     const results::Result& result, Findings& findings) {
  if (node.gpus_on_bus <= std::ssize(node.gpus)) return;
  std::string cause = node.gpus.empty() ? node.gpu_obstacle : "";
  if (!node.dead_gpus.empty() && cause.empty())
    cause = fmt::format("the one at {} has no driver or does not answer", node.dead_gpus.front());
  for (const machine::Xid& xid : node.xids) {
    if (machine::hardware_fault_of(xid.code) != nullptr &&
        std::ranges::count(node.gpus, xid.bus_id, &machine::Gpu::bus_id) == 0)
      cause = fmt::format("for the one at {}, {}", xid.bus_id, xid_text(xid));
  }
  const auto is_on_gpu = [](const CaseResult* each) { return each->spec.device.has_value(); };
  const bool are_asked =
      !selects_devices(result) ||
      (!result.run.sweeps.front().contains("device") && std::ranges::any_of(cases, is_on_gpu));
  const State state =
      cause.empty() && !node.gpus.empty() ? State::no_evidence : State::could_not_run;
  if (cause.empty()) cause = "check nvidia-smi and CUDA_VISIBLE_DEVICES, or choose with --device";
  findings.push_back(finding("GPUs", "all", are_asked ? state : State::not_asked,
                             fmt::format("{} are on the PCI bus and CUDA shows {}; {}",
                                         node.gpus_on_bus, node.gpus.size(), cause)));
}

void add_specification(const machine::Machine& node, const results::Health& health,
                       Findings& findings) {
  const std::size_t before = findings.size();
  for (const results::Unmet& unmet : health.unmet) {
    if (unmet.host == node.host)
      findings.push_back(finding("Specification", "facts", State::failed, unmet.text));
  }
  if (findings.size() == before && !health.specification.empty())
    findings.push_back(finding("Specification", "facts", State::passed,
                               "it has what " + health.specification + " requires"));
}

Findings host_findings(const machine::Machine& node, const Cases& all,
                       const results::Result& result) {
  const auto is_message = [](const CaseResult* each) {
    return each->about.family == bench::network_family;
  };
  const Cases cases = filtered(all, std::not_fn(is_message));
  std::int64_t tested_on_host = 0;
  for (const CaseResult* each : cases) {
    const machine::Gpu* const gpu = node.find_gpu(each->spec.device.value_or(-1));
    if (tests_cells(each) && !each->burn_in_seconds &&
        (!each->spec.device || (gpu != nullptr && gpu->is_integrated)))
      tested_on_host += each->about.footprint_bytes.value_or(0);
  }
  Findings findings;
  for (auto& entry : devices_of(node, cases)) {
    examine(entry.second, result, tested_on_host);
    std::ranges::move(entry.second.findings, std::back_inserter(findings));
  }
  add_idle_cores(node, cases, findings);
  add_absent_gpus(node, cases, result, findings);
  Examination network{"Network", &node, nullptr, filtered(all, is_message)};
  judge_ports(network);
  judge_messages(network);
  std::ranges::move(network.findings, std::back_inserter(findings));
  add_specification(node, *result.health, findings);
  return findings;
}

/// Calls `take(node, finding)`.
template <class Take>
void for_each_finding(const results::Result& result, const Take& take) {
  std::map<std::string, Cases> by_host;
  for (const CaseResult& each : result.cases)
    by_host[result.nodes.empty() ? result.machine.host : each.host].push_back(&each);
  std::size_t most_gpus = 0;
  for (const auto& node : result.nodes) most_gpus = std::max(most_gpus, node.gpus.size());
  const auto nodes = result.nodes.empty() ? std::span(&result.machine, 1) : std::span(result.nodes);
  const double usual_ports =
      base::median(results::mapped(nodes, &machine::Machine::network_bytes_per_second));
  for (const machine::Machine& node : nodes) {
    if (nodes.size() >= 3 && node.network_bytes_per_second() < usual_ports)
      take(node,
           finding(
               "Network", "ports", State::failed,
               fmt::format("its active ports have {}, and most nodes' have {}; check their cables",
                           base::format_port_rate(node.network_bytes_per_second()),
                           base::format_port_rate(usual_ports))));
    for (const judge::Entry& each : host_findings(node, by_host[node.host], result))
      take(node, each);
    if (node.gpus.size() < most_gpus)
      take(node,
           finding("GPUs", "count", State::no_evidence,
                   fmt::format("it has {}, and another node has {}", node.gpus.size(), most_gpus)));
  }
}

judge::Nodes nodes_of(const results::Result& result) {
  judge::Nodes nodes("without a fault", "at fault");
  add_faults(result, nodes);
  return nodes;
}

}  // namespace

void add_faults(const results::Result& result, judge::Nodes& nodes) {
  for_each_finding(result, [&](const machine::Machine& node, const judge::Entry& found) {
    nodes.add(node.host);
    if (found.state > State::no_evidence) return;
    const auto gpu = std::ranges::find(node.gpus, found.group, [](const machine::Gpu& each) {
      return fmt::format("GPU {}", each.index);
    });
    nodes.add(node.host,
              {found.state, "", found.text, found.group, gpu == node.gpus.end() ? "" : gpu->uuid});
  });
  if (!result.complete)
    nodes.add(result.nodes.size() > 1 ? "" : result.machine.host,
              {State::failed, "the health check", "it was stopped before its end"});
}

judge::Judgement judgement_of(const results::Result& result, judge::Policy policy,
                              bool names_hosts) {
  judge::Judgement judgement{policy, titles};
  std::vector<judge::Entry>& findings = judgement.entries;
  for_each_finding(result, [&](const machine::Machine& node, const judge::Entry& each) {
    const std::string host = names_hosts || result.nodes.size() > 1 ? node.host + " " : "";
    findings.push_back({host + each.group, host + each.name, each.state, each.word, each.text});
  });
  if (result.nodes.size() > 1) judgement.tally = nodes_of(result).tally();
  if (!result.complete)
    findings.push_back(finding("The run", "all", State::failed, "it was stopped before its end"));
  std::ranges::stable_sort(findings, std::greater(), [](const judge::Entry& each) {
    return each.state == State::not_asked ? State::doubtful : each.state;
  });
  return judgement;
}

std::vector<std::string> open_points(const std::vector<const results::Result*>& runs) {
  struct Point {
    std::string text;
    std::set<std::string, base::ByNumber> hosts;
  };
  std::map<std::string, Point> points;  // by their words, whatever their numbers
  std::set<std::string> hosts;
  for (const results::Result* run : runs) {
    for_each_finding(*run, [&](const machine::Machine& node, const judge::Entry& found) {
      hosts.insert(node.host);
      if (found.state <= State::no_evidence || found.state == State::passed) return;
      const std::string text = found.group + ": " + found.text;
      std::string words = text;
      std::erase_if(words,
                    [](char letter) { return (letter >= '0' && letter <= '9') || letter == '.'; });
      points.try_emplace(words, Point{text}).first->second.hosts.insert(node.host);
    });
  }
  return results::mapped(points, [&](const auto& entry) {
    const Point& point = entry.second;
    const std::string where =
        point.hosts.size() == hosts.size()
            ? fmt::format("All {} nodes", hosts.size())
            : fmt::format("{:.200}", base::host_ranges({point.hosts.begin(), point.hosts.end()}));
    return fmt::format("{}{} {}.", where, point.hosts.size() > 1 ? ", as in" : ",", point.text);
  });
}

render::Document health_table(const results::Result& result, const judge::Judgement& judgement) {
  render::Document document;
  if (result.nodes.size() > 1) {
    const judge::Nodes nodes = nodes_of(result);
    document = nodes.grid();
    document.parts = {nodes.faults(false),
                      {.heading = "Not checked", .points = open_points({&result})}};
  } else {
    document.columns = {{"verdict"}, {"finding"}};
    for (const judge::Entry& finding : judgement.entries)
      document.rows.push_back(
          {{{finding.label(), finding.tone()}, {finding.group + ": " + finding.text}}});
  }
  document.facts = run::result_facts(result);
  return judgement.heading(document);
}

void annotate(base::Json& header, const judge::Judgement& judgement) {
  base::Json& health = header["health"];
  health["verdict"] = judgement.signal != 0 ? "failed" : judgement.verdict();
  health["findings"] = base::Json::array();
  for (const judge::Entry& finding : judgement.entries) {
    std::string state = finding.state == State::no_evidence ? "not checked" : finding.label();
    if (finding.state == State::could_not_run) state = "error";
    const std::string topic = finding.name.substr(finding.group.size() + 1);
    health["findings"].push_back(
        {{"device", finding.group}, {"topic", topic}, {"state", state}, {"text", finding.text}});
  }
}

}  // namespace portbench::health
