#include "portbench/report/junit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "portbench/report/document.hpp"

namespace portbench::report {
namespace {

using results::CaseResult;
using results::Status;

std::string escaped(std::string_view text) {
  static const std::map<char, std::string> entities{
      {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}};
  std::string result;
  for (const char c : printable(text))
    result += entities.contains(c) ? entities.at(c) : std::string(1, c);
  return result;
}

/// The reason stands twice, because some tools show the attribute and others the text.
std::string verdict_element(const CaseResult& result) {
  if (result.status == Status::passed || result.status == Status::unchecked) return {};
  const char* const otherwise = result.status == Status::error ? "error" : "skipped";
  return fmt::format("<{0} message=\"{1}\">{1}{2}</{0}>",
                     result.status == Status::wrong ? "failure" : otherwise, escaped(result.reason),
                     result.repeat.empty() ? "" : fmt::format("\n{}", escaped(result.repeat)));
}

}  // namespace

std::string to_junit(const results::Result& result) {
  const auto count = [&](Status status) {
    return std::ranges::count(result.cases, status, &CaseResult::status);
  };
  const std::string totals = fmt::format(
      R"(name="portbench" tests="{}" failures="{}" errors="{}" skipped="{}")", result.cases.size(),
      count(Status::wrong), count(Status::error), count(Status::skipped));
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n", totals);
  std::map<std::string, int> uses;
  for (const CaseResult& each : result.cases) {
    std::string name =
        each.spec.id + (each.spec.device ? fmt::format(" on GPU {}", *each.spec.device) : "");
    if (const int use = ++uses[name]; use > 1) name += fmt::format(" ({})", use);
    text +=
        fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.9f}\">{}</testcase>\n",
                    escaped(each.spec.kernel), escaped(name),
                    each.seconds ? each.seconds->median : 0.0, verdict_element(each));
  }
  return text + "  </testsuite>\n</testsuites>\n";
}

}  // namespace portbench::report
