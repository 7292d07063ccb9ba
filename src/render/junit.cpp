#include "portbench/render/junit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "portbench/render/document.hpp"

namespace portbench::render {
namespace {

using State = TestCase::State;

/// The message stands twice, because some tools show the attribute and others the text.
std::string verdict_element(const TestCase& test) {
  if (test.state == State::passed) return {};
  constexpr std::array elements{"", "failure", "error", "skipped"};
  return fmt::format("<{0} message=\"{1}\">{1}{2}{3}</{0}>",
                     elements[static_cast<std::size_t>(test.state)], escape_markup(test.message),
                     test.command.empty() ? "" : "\n", escape_markup(test.command));
}

}  // namespace

std::string to_junit(const std::vector<TestCase>& tests) {
  const auto count = [&](State state) {
    return std::ranges::count(tests, state, &TestCase::state);
  };
  const std::string totals =
      fmt::format(R"(name="portbench" tests="{}" failures="{}" errors="{}" skipped="{}")",
                  tests.size(), count(State::failure), count(State::error), count(State::skipped));
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n", totals);
  std::map<std::string, int> uses;
  for (const TestCase& test : tests) {
    std::string name = escape_markup(test.name);
    if (const int use = ++uses[name]; use > 1) name += fmt::format(" ({})", use);
    text +=
        fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.9f}\">{}</testcase>\n",
                    escape_markup(test.group), name, test.seconds, verdict_element(test));
  }
  return text + "  </testsuite>\n</testsuites>\n";
}

}  // namespace portbench::render
