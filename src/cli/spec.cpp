#include <fmt/format.h>

#include "portbench/accept/acceptance.hpp"
#include "portbench/base/output_file.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/cli/verdicts.hpp"

namespace portbench::cli {
namespace {

std::vector<std::string> kernels_wanted(const Arguments& arguments, const imports::Fleet& bid) {
  std::vector<std::string> kernels;
  for (const plan::Value& list : arguments.all("only")) {
    list.read([&](const std::string& text) {
      for (const std::string& name : base::split(text, ','))
        kernels.push_back(base::choose("kernel", name, bid.kernels()));
    });
  }
  return kernels;
}

/// By reading the text back, so that what is promised holds for the file itself.
void require_passed_by(const imports::Fleet& bid, const std::string& text) {
  const accept::Acceptance acceptance =
      accept::accept(accept::parse_specification(text, "the specification"), bid, {});
  for (const accept::RuleVerdict& verdict : acceptance.verdicts) {
    for (const accept::DeviceVerdict& device : verdict.devices) {
      if (device.passed()) continue;
      throw base::UsageError(
          fmt::format("the bid's hosts are not alike ({}, {}: {}); give one of them, and join each "
                      "host's logs into one file",
                      verdict.rule, device.name(), device.problems.front()));
    }
  }
}

ExitCode write_specification(const Arguments& arguments, const bench::Catalog& /*catalog*/) {
  const double within = read_within(arguments);
  const std::vector<std::string> outs = arguments.texts("out");
  for (const std::string& out : outs) base::require_writable(out, base::FileKind::specification);
  const imports::Fleet bid = imports::read_fleet(arguments.operands);
  for (const imports::Remark& part : bid.unread()) tell("not read: " + part.line());
  accept::Contract contract = accept::contract_from(bid, within, kernels_wanted(arguments, bid));
  for (const std::string& note : contract.notes) tell(note);

  accept::Specification& specification = contract.specification;
  specification.name =
      fmt::format("Within {:g}% of {}", 100 * within, bid.runs().front().machine.label);
  const std::string description = "Written by portbench spec from " +
                                  base::join(base::at_most(10, arguments.operands), ", ") + ".";
  require_passed_by(bid, accept::specification_text(specification, description));
  specification.hosts = read_hosts(arguments, specification.hosts);
  const std::string text = accept::specification_text(specification, description);
  for (const std::string& out : outs) {
    base::write_file(out, text);
    tell("the specification is in " + out);
  }
  if (outs.empty()) print(text);
  return ExitCode::passed;
}

}  // namespace

Command spec_command() {
  return {
      .name = "spec",
      .summary = "Write a specification for accept from a bid's results",
      .examples = {"spec bid.json --within 10% --out spec.json",
                   "spec babelstream.txt --only triad --hosts 64"},
      .operands = {{"BID", "Results of portbench or of another tool, or folders of them",
                    Operand::Count::many}},
      .options = {{"within", "PERCENT", "How far below the bid a device may be (default: 10%)"},
                  {"only", "KERNELS", "Write rules for these kernels alone, such as triad,dot"},
                  {"hosts", "N", "How many hosts must report (default: as many as in the bid)"},
                  {"out", "FILE", "Write the specification to this file instead of printing it"}},
      .run = write_specification};
}

}  // namespace portbench::cli
