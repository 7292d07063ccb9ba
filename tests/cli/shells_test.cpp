#include "portbench/plan/config_file.hpp"
#include "support/process.hpp"

namespace portbench::test {
namespace {

class Completion : public Program, public testing::WithParamInterface<std::string> {
 protected:
  /// What the shell offers at the end of this line.
  std::string offers(const std::string& line) const {
    // zsh completes only at a terminal, so its three completion functions are replaced.
    static const std::map<std::string, std::string> drivers{
        {"bash",
         R"(source ./script; read -ra COMP_WORDS <<<"$1"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                    _portbench; printf '%s\n' "${COMPREPLY[@]}")"},
        {"zsh", R"(words=(${=1}); CURRENT=$#words; PREFIX=$words[-1]
                   compdef() {}; _files() { print -l -- $PREFIX*(N) }
                   compset() { [[ $PREFIX == ${~2}* ]] && done=${(M)PREFIX##${~2}} PREFIX=${PREFIX##${~2}} }
                   compadd() { shift; print -l -- $done${^${(M)@:#$PREFIX*}} }
                   source ./script; _portbench)"},
        {"fish", "source ./script; complete -C $argv[1] | cut -f1"}};
    folder.write("driver", drivers.at(GetParam()));
    const Finished done = shell("HOME=$PWD " + GetParam() + " driver 'portbench " + line + "'");
    EXPECT_EQ(done.err, "");
    return std::string(base::trim(done.out));
  }
};

TEST_P(Completion, KnowsCommandsFlagsKernelsConfigsAndFiles) {
  if (shell("command -v " + GetParam()).code != 0) GTEST_SKIP() << "this shell is not installed";
  folder.write("script", run("completion " + GetParam()).out);
  folder.write("mine.json", "");
  EXPECT_EQ(offers("bis"), "bisect");
  EXPECT_EQ(offers("run --verb"), "--verbose");
  EXPECT_EQ(offers("run --kernel dot,tria"), "dot,triad");
  EXPECT_EQ(offers("run --vs patt"), "pattern");
  EXPECT_EQ(offers("run procu"), "procurement");
  EXPECT_EQ(offers("export --format gb"), "gbench");
  EXPECT_EQ(offers("export mine"), "mine.json");
}

INSTANTIATE_TEST_SUITE_P(Shells, Completion, testing::Values("bash", "zsh", "fish"),
                         [](const auto& each) { return each.param; });

TEST_F(Program, WritesAManPageWithEveryFlagOfTheHelp) {
  const std::string page = base::replaced(run("manual").out, "\\-", "-");
  for (const std::string command : {"run", "gate", "accept"}) {
    const std::string section = page.substr(page.find(".SS portbench " + command));
    for (const std::string& word : base::words_in(run(command + " --help").out, "-")) {
      if (!word.starts_with("--") || word == "--help") continue;
      EXPECT_THAT(section.substr(0, section.find(".SS", 1)), HasSubstr(word)) << command;
    }
  }
}

TEST_F(Program, ListsEachConfigOnALine) {
  const std::string out = run("list --configs").out;
  EXPECT_EQ(std::ranges::count(out, '\n'), plan::builtin_configs().size());
  EXPECT_THAT(out, testing::ContainsRegex("\ntour +What run does by default"));
}

}  // namespace
}  // namespace portbench::test
