#include "portbench/base/output_file.hpp"
#include "portbench/base/text.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/offers/page.hpp"

namespace portbench::cli {
namespace {

/// The values of an option of the form NAME=NUMBER. `what` is the kind of the names.
std::map<std::string, double> read_amounts(const Arguments& arguments, const std::string& option,
                                           const char* what, const std::vector<std::string>& names,
                                           const char* form, double least) {
  std::map<std::string, double> amounts;
  for (const plan::Value& given : arguments.all(option)) {
    given.read([&](const std::string& text) {
      const std::size_t equals = text.rfind('=');
      const std::string number = equals == std::string::npos ? "" : text.substr(equals + 1);
      const auto amount = base::to_number(base::trim(number));
      if (!(amount >= least)) throw base::UsageError("'" + text + "' should read " + form);
      const std::string name = text.substr(0, equals);
      amounts[base::contains(names, name) ? name : base::choose(what, name, names)] = *amount;
    });
  }
  return amounts;
}

ExitCode write_report(const Arguments& arguments, const bench::Catalog& /*catalog*/) {
  if (!arguments.has("out")) throw base::UsageError("report needs --out FILE.html");
  const std::string out = arguments.last("out");
  if (out.ends_with(".json"))
    throw base::UsageError("--out: " + out + " is named like a result; the page is FILE.html");
  base::require_writable(out, base::FileKind::report);
  const imports::Fleet fleet = imports::read_fleet(arguments.operands);
  std::set<std::string> labels;
  for (const results::Result& run : fleet.runs()) labels.insert(run.machine.label);
  const auto prices = read_amounts(arguments, "price", "label", {labels.begin(), labels.end()},
                                   "LABEL=AMOUNT, with a plain number such as 31500",
                                   std::numeric_limits<double>::min());
  const auto weights = read_amounts(arguments, "weight", "kernel", fleet.kernels(),
                                    "KERNEL=WEIGHT, with a plain number such as 2.5", 0);
  for (const auto* parts : {&fleet.damaged(), &fleet.unread()}) {
    for (const imports::Remark& part : *parts) tell("not read: " + part.line());
  }
  for (const std::string& repeat : fleet.repeats()) tell("warning: " + repeat);
  if (const auto& files = fleet.incomplete(); !files.empty())
    tell(files.front() + " holds an incomplete run" +
         (files.size() > 1 ? ", as do " + std::to_string(files.size() - 1) + " more" : ""));
  base::write_file(out, render::to_html(offers::page(fleet, prices, weights), "portbench report"));
  tell("the report is in " + out);
  return ExitCode::passed;
}

}  // namespace

Command report_command() {
  return {
      .name = "report",
      .summary = "Write an HTML page that compares machines and implementations",
      .examples = {"report offer-a.json offer-b.json --out report.html",
                   "report offers/ --price offer-a=31500 --price offer-b=27000 --out report.html"},
      .operands = {{"FILE", "Results of portbench or of another tool, or folders of them",
                    Operand::Count::many}},
      .options =
          {{"out", "FILE", "The page to write"},
           {"price", "LABEL=AMOUNT", "What one node with this label costs; may be repeated"},
           {"weight", "KERNEL=W",
            "Base the overall speed on the kernels so named, with these weights; may be repeated"}},
      .run = write_report};
}

}  // namespace portbench::cli
