#include <fmt/format.h>

#include "portbench/base/text.hpp"
#include "portbench/cli/flags.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/plan/config_file.hpp"

namespace portbench::cli {
namespace {

/// One line of roff that shows this text as it is.
std::string roff(std::string_view text) {
  std::string line = render::printable(text);
  for (const auto& [plain, escaped] :
       {std::pair("\\", "\\e"), {"-", "\\-"}, {"'", "\\(aq"}, {"^", "\\(ha"}})
    line = base::replaced(line, plain, escaped);
  return "\\&" + line;
}

std::string man_entry(const std::string& term, const std::string& value, const std::string& text) {
  return fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", roff(term),
                     value.empty() ? "" : " \\fI" + roff(value) + "\\fR", roff(text));
}

std::string man_section(const Command& command) {
  std::string text = fmt::format(".SS portbench {}\n{}.\n", command.name, roff(command.summary));
  for (const Operand& operand : command.operands) text += man_entry(operand.name, "", operand.help);
  for (const Flag& flag : flags_of(command)) {
    if (!flag.group.empty()) text += man_entry(flag.name, flag.placeholder, flag.help);
  }
  text += ".PP\nExamples:\n.IP\n.EX\n";
  for (const std::string& example : command.examples) text += roff("portbench " + example) + "\n";
  return text + ".EE\n";
}

ExitCode print_manual(const Arguments& arguments, const bench::Catalog& catalog) {
  std::string page = fmt::format(
      ".TH PORTBENCH 1 \"\" \"portbench {}\" \"User Commands\"\n.nh\n.ad l\n"
      ".SH NAME\nportbench \\- benchmark and validate CPUs, GPUs and the code that runs on them\n"
      ".SH SYNOPSIS\n.B portbench\n.I COMMAND\n[\\fIOPERAND\\fR...] [\\fIFLAG\\fR...]\n"
      ".SH DESCRIPTION\n{}\nA flag that takes a LIST takes values with commas between them, and "
      "the cases are all their combinations.\n.SH COMMANDS\n",
      results::this_build().version, roff(program_summary));
  for (const Command& command : *arguments.all_commands) {
    if (!command.summary.empty()) page += man_section(command);
  }
  page += ".SH KERNELS\n";
  for (const bench::KernelSpec& kernel : catalog.kernels())
    page += man_entry(kernel.name, "", kernel.summary);
  page += ".SH CONFIGS\n";
  for (const auto& config : plan::builtin_configs())
    page += man_entry(config.first, "", plan::builtin_description(config.first));
  page += ".SH EXIT STATUS\n";
  for (const auto& [code, meaning] :
       {std::pair(ExitCode::passed, "Nothing failed."),
        {ExitCode::not_met, "A case got slower or is missing, or a requirement was not met."},
        {ExitCode::bad_usage, "The command line or an input file is not valid."},
        {ExitCode::wrong_answer, "A kernel gave a wrong answer."},
        {ExitCode::could_not_run, "Something could not run, or could not be written."},
        {ExitCode::inconclusive, "The verdict is inconclusive, and --strict was given."}})
    page += man_entry(std::to_string(static_cast<int>(code)), "", meaning);
  print(page + ".SH SEE ALSO\nThe full manual is installed in share/doc/portbench.\n");
  return ExitCode::passed;
}

}  // namespace

Command manual_command() {
  return {.name = "manual",
          .summary = "Print the man page",
          .examples = {"manual | man -l -"},
          .run = print_manual};
}

}  // namespace portbench::cli
