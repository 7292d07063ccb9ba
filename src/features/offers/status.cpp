#include "portbench/base/statistics.hpp"
#include "portbench/base/units.hpp"
#include "portbench/health/health.hpp"
#include "portbench/import/hardware.hpp"
#include "portbench/offers/sections.hpp"

namespace portbench::offers {
namespace {

using judge::State;
using results::Status;

/// The run's fault comes first, since under `decline` each part of a burn-in has its own slowdown.
std::string fault_warning(const Reading& reading) {
  const std::string& of_run = reading.run->run.injected_fault;
  return fmt::format("{} ran with the injected fault {}: its figures are not real results.",
                     reading.host(), of_run.empty() ? reading.injected_fault() : of_run);
}

/// Calls `take(reading, description, text)` for each device that is slower than its like in other
/// nodes, in a case that shows the hardware.
template <class Take>
void for_each_slow_device(const Subject& subject, const Take& take) {
  for (const Platform& platform : subject.platforms) {
    if (platform.hosts.size() < 3) continue;
    const auto hardware = imports::hardware_cases(
        mapped(platform.figures, [](const auto& entry) { return entry.second.example; }));
    for (const auto& [description, figure] : platform.figures) {
      const bool is_among_many =
          figure.example->run->run.tool.empty() || figure.about().family == bench::network_family;
      if (is_among_many && !hardware.empty() && !hardware.contains(figure.example->key())) continue;
      const double margin =
          std::max(imports::least_margin(*figure.example), imports::outlier_share);
      for (const DeviceRate& device : figure.devices) {
        if (device.rate < figure.rate * (1 - margin))
          take(*device.reading, description,
               fmt::format("{} is {:.1f}% below the fleet's median",
                           rate_text(device.rate, figure.unit),
                           100 * (1 - device.rate / figure.rate)));
      }
    }
  }
}

std::string parts_of(const machine::Machine& node) {
  std::map<std::string, int> gpus;
  for (const machine::Gpu& gpu : node.gpus)
    ++gpus[gpu.name +
           (gpu.power_limit_watts ? fmt::format(" at {:g} W", *gpu.power_limit_watts) : "")];
  const Names kinds = mapped(
      gpus, [](const auto& kind) { return fmt::format("{} × {}", kind.second, kind.first); });
  const double network = node.network_bytes_per_second();
  return fmt::format("{} with {}{}", node.cpu.model,
                     kinds.empty() ? "no GPU" : base::join(kinds, " and "),
                     network > 0 ? " and ports of " + base::format_port_rate(network) : "");
}

/// A node that has other parts than most have.
void add_odd_nodes(const Subject& subject, judge::Nodes& nodes) {
  std::map<std::string, std::string> hardware;  // by host
  std::map<std::string, double> ram;
  for (const Reading& reading : subject.fleet.readings()) {
    const machine::Machine& node = *reading.node;
    if (!reading.run->run.tool.empty() || hardware.contains(reading.host())) continue;
    hardware[reading.host()] = parts_of(node);
    ram[reading.host()] = static_cast<double>(node.cpu.ram_bytes());
  }
  if (hardware.size() < 3) return;
  const double usual_ram =
      base::median(mapped(ram, [](const auto& entry) { return entry.second; }));
  for (const auto& [host, bytes] : ram) {
    if (bytes < 0.97 * usual_ram)
      nodes.add(host, {State::failed, "",
                       fmt::format("it has {:.0f} GiB of RAM, and most have {:.0f}", bytes / 0x1p30,
                                   usual_ram / 0x1p30)});
  }
  std::map<std::string, std::size_t> counts;
  for (const auto& entry : hardware) ++counts[entry.second];
  for (const auto& [usual, count] : counts) {
    for (const auto& [host, own] :
         count > hardware.size() * 3 / 4 ? hardware : decltype(hardware)()) {
      if (own != usual)
        nodes.add(host,
                  {State::failed, "", fmt::format("it has {}, and most have {}", own, usual)});
    }
  }
}

}  // namespace

judge::Nodes nodes_of(const Subject& subject) {
  const Fleet& fleet = subject.fleet;
  judge::Nodes nodes("without a fault", "at fault");
  for (const std::string& host : fleet.nodes()) nodes.add(host);
  const auto add = [&](const Reading& reading, State state, const std::string& topic,
                       const std::string& text) {
    const bool is_job = fleet.is_job(reading.host());
    nodes.add(is_job ? "" : reading.host(), {state, is_job ? reading.host() : topic, text,
                                             reading.device_name(), reading.result->gpu_uuid});
  };
  for (const Reading& reading : fleet.readings()) {
    const CaseResult& result = *reading.result;
    if (result.has_failed() && !reading.run->health)
      add(reading, result.status == Status::wrong ? State::wrong : State::could_not_run,
          describe(result), results::name_of(result.status) + ": " + result.reason);
    if (!reading.injected_fault().empty())
      nodes.add(reading.host(), {State::no_evidence, "", fault_warning(reading)});
  }
  for (const results::Result& run : fleet.runs()) {
    if (run.health) health::add_faults(run, nodes);
  }
  for_each_slow_device(
      subject, [&](const Reading& reading, const std::string& topic, const std::string& text) {
        add(reading, State::failed, topic, text);
      });
  if (!subject.compares_machines()) add_odd_nodes(subject, nodes);
  for (const imports::Remark& file : fleet.damaged())
    nodes.add(file.host, {State::could_not_run, file.file, file.text});
  for (const imports::Remark& file : fleet.incomplete())
    nodes.add(file.host, {State::no_evidence, file.file, file.text});
  for (const imports::Remark& part : fleet.unread())
    nodes.add(part.host, {State::no_evidence, part.file, "not read: " + part.text});
  return nodes;
}

Document status_of(const Subject& subject, const judge::Nodes& nodes, bool lists_causes) {
  std::map<Status, std::size_t> counts;
  std::size_t throttled = 0;
  for (const Reading& reading : subject.fleet.readings()) {
    ++counts[reading.result->status];
    throttled += reading.result->has_warning("throttled") ? 1 : 0;
  }
  judge::Judgement judgement;
  nodes.add_to(judgement);
  std::erase_if(judgement.entries,
                [](const judge::Entry& entry) { return entry.state >= State::passed; });
  const bool has_failures = std::ranges::any_of(
      judgement.entries, [](const judge::Entry& entry) { return entry.state <= State::failed; });
  Document status{.tone = judgement.entries.empty() ? Tone::good : Tone::bad};
  status.introduction = has_failures ? "Not everything passed. The cases" : "No case failed";
  status.introduction +=
      ": " + (counts.empty() ? "there are none" : run::counts_text(counts)) + ".";
  if (counts.size() == 1 && counts.contains(Status::passed) && !has_failures)
    status.introduction = fmt::format("All {} cases passed their checks.", counts[Status::passed]);
  if (!subject.fleet.left_out().empty())
    status.introduction += " Of most nodes, the page reads only the cases that show the hardware.";
  if (throttled > 0)
    status.introduction +=
        fmt::format(" A GPU was throttled in {} of them; see the conditions.", throttled);
  if (lists_causes)
    status.points = base::at_most(20, mapped(judgement.entries, [](const judge::Entry& entry) {
                                    return entry.name + ": " + entry.text;
                                  }));
  std::ranges::move(base::at_most(5, subject.fleet.repeats()), std::back_inserter(status.points));
  return status;
}

}  // namespace portbench::offers
