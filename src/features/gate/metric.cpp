#include "portbench/gate/metric.hpp"

#include <regex>

#include "portbench/base/errors.hpp"

namespace portbench::gate {

struct Metric::Pattern {
  std::regex expression;
};

Metric::Metric(const std::string& pattern) {
  try {
    pattern_ = std::make_shared<Pattern>(
        Pattern{std::regex(pattern, std::regex::ECMAScript | std::regex::multiline)});
  } catch (const std::regex_error& error) {
    throw base::UsageError("--metric: '" + pattern + "' is no regular expression: " + error.what());
  }
  if (pattern_->expression.mark_count() == 0)
    throw base::UsageError("--metric: put the number in parentheses, as in 'Triad: +([0-9.]+)'");
}

// std::regex recurses once for each character that it matches, so it is shown a window at a time. A
// match counts if it starts in the window's first half, and so may be as long as the second.
Metric::Reading Metric::read(const std::string& output) const {
  constexpr std::size_t half_window = 2048;
  using namespace std::regex_constants;
  Reading reading;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < output.size();) {
    const std::size_t end = std::min(at + 2 * half_window, output.size());
    const match_flag_type flags = (at > 0 ? match_prev_avail : match_default) |
                                  (end < output.size() ? match_not_eol : match_default) |
                                  match_not_null;
    std::cmatch match;
    if (!std::regex_search(output.data() + at, output.data() + end, match, pattern_->expression,
                           flags) ||
        static_cast<std::size_t>(match.position()) >= half_window) {
      at += half_window;
      continue;
    }
    reading.figure = match[1];
    const std::size_t first = at + match.position();
    at = first + match.length();
    if (at <= copied) continue;  // another match on the same line
    const std::size_t line = output.rfind('\n', first) + 1;
    if (line > copied) reading.rest.append(output, copied, line - copied);
    copied = std::min(output.find('\n', at - 1), output.size() - 1) + 1;
  }
  reading.rest.append(output, copied);
  return reading;
}

}  // namespace portbench::gate
