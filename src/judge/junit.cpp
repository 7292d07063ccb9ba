#include <fmt/format.h>

#include <array>
#include <map>

#include "portbench/judge/judgement.hpp"

namespace portbench::judge {

// The message stands twice, because some tools show the attribute and others the text.
std::string Judgement::junit() const {
  // In the order of State.
  constexpr std::array<std::string_view, 9> elements{
      "failure", "error", "failure", "failure", "failure", "skipped", "skipped", "", "skipped"};
  const auto escaped = [](const std::string& unsafe) { return render::text(unsafe).source; };
  const auto all = counted();
  std::map<std::string_view, std::size_t> counts;
  std::map<std::string, int> uses;
  std::string tests;
  for (const auto& [entry, state] : all) {
    const std::string_view element = elements[static_cast<std::size_t>(state)];
    ++counts[element];
    std::string name = escaped(entry->name);
    if (const int use = ++uses[name]; use > 1) name += fmt::format(" ({})", use);
    const std::string outcome =
        element.empty()
            ? ""
            : fmt::format(R"(<{0} message="{1}">{1}{2}{3}</{0}>)", element, escaped(entry->text),
                          entry->command.empty() ? "" : "\n", escaped(entry->command));
    tests +=
        fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.9f}\">{}</testcase>\n",
                    escaped(entry->group), name, entry->seconds, outcome);
  }
  const std::string totals =
      fmt::format(R"(name="portbench" tests="{}" failures="{}" errors="{}" skipped="{}")",
                  all.size(), counts["failure"], counts["error"], counts["skipped"]);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n{1}  "
      "</testsuite>\n</testsuites>\n",
      totals, tests);
}

}  // namespace portbench::judge
