#include <set>

#include "portbench/bench/text.hpp"
#include "portbench/cli/command.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/report/html/page.hpp"
#include "portbench/results/output_file.hpp"

namespace portbench::cli {
namespace {

report::html::Prices read_prices(const Arguments& arguments, const analysis::Fleet& fleet) {
  std::set<std::string> labels;
  for (const results::Result& run : fleet.runs()) labels.insert(run.machine.label);
  report::html::Prices prices;
  for (const plan::Value& given : arguments.all("price")) {
    given.read([&](const std::string& text) {
      const std::size_t equals = text.rfind('=');
      const auto amount = equals == std::string::npos
                              ? std::nullopt
                              : bench::to_number(bench::trim(text.substr(equals + 1)));
      if (!(amount > 0))
        throw bench::UsageError("'" + text +
                                "' should read LABEL=AMOUNT, with a plain number such as 31500");
      const std::string label = text.substr(0, equals);
      prices[labels.contains(label)
                 ? label
                 : bench::choose("label", label, {labels.begin(), labels.end()})] = *amount;
    });
  }
  return prices;
}

ExitCode write_report(const Arguments& arguments, const bench::Catalog& /*catalog*/) {
  if (!arguments.has("out")) throw bench::UsageError("report needs --out FILE.html");
  const std::string out = arguments.all("out").back().text;
  refuse_overwriting(out, arguments);
  if (out.ends_with(".json"))
    throw bench::UsageError("--out: " + out + " is named like a result; the page is FILE.html");
  results::require_writable(out);
  const analysis::Fleet fleet = analysis::read_fleet(arguments.operands);
  const report::html::Prices prices = read_prices(arguments, fleet);
  for (const std::string& repeat : fleet.repeats()) tell("warning: " + repeat);
  if (const auto& files = fleet.incomplete(); !files.empty())
    tell(files.front() + " holds an incomplete run" +
         (files.size() > 1 ? ", as do " + std::to_string(files.size() - 1) + " more" : ""));
  results::write_file(out, report::html::page(fleet, prices));
  tell("the report is in " + out);
  return ExitCode::passed;
}

}  // namespace

Command report_command() {
  return {
      .name = "report",
      .summary = "Write one page that compares machines and implementations",
      .examples = {"report offer-a.json offer-b.json --out report.html",
                   "report offers/ --price offer-a=31500 --price offer-b=27000 --out report.html"},
      .operands = {{"FILE", "Result files, folders of them, or BabelStream's output",
                    Operand::Count::many}},
      .options = {{"out", "FILE", "The page to write"},
                  {"price", "LABEL=AMOUNT",
                   "What one node with this label costs; may be repeated"}},
      .run = write_report};
}

}  // namespace portbench::cli
