#include "portbench/base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fnmatch.h>
#include <cctype>
#include <charconv>
#include <cmath>
#include <memory>
#include <numeric>

#include "portbench/base/errors.hpp"

namespace portbench::base {
namespace {

/// Swapping two neighbours counts as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

/// Fewest edits first; among equals, the one that has more of the typed letters.
const std::string& nearest(std::string_view typed, const std::vector<std::string>& choices) {
  return *std::ranges::min_element(choices, {}, [&](const std::string& choice) {
    const std::string name = lower_case(choice);
    const auto foreign = std::ranges::count_if(typed, [&](char c) { return !contains(name, c); });
    return std::pair(edit_distance(typed, name), foreign);
  });
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (true) {
    const std::size_t end = text.find(separator);
    parts.emplace_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string> words_in(std::string_view text, std::string_view more) {
  std::vector<std::string> words(1);
  for (const char c : lower_case(text)) {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || contains(more, c)) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || contains(std::string_view("_-./,:+"), static_cast<char>(c));
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  return "'" + replaced(text, "'", R"('\'')") + "'";
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::vector<std::string> at_most(std::size_t most, std::vector<std::string> items) {
  if (items.size() <= most) return items;
  items[most] = fmt::format("and {} more", items.size() - most);
  items.resize(most + 1);
  return items;
}

std::string choose(std::string_view what, std::string_view typed,
                   const std::vector<std::string>& choices) {
  const std::string wanted = lower_case(trim(typed));
  for (const std::string& choice : choices) {
    if (lower_case(choice) == wanted) return choice;
  }
  constexpr std::size_t longest_shown = 60;
  std::string message = fmt::format("unknown {} '{}'", what, typed.substr(0, longest_shown));
  if (choices.empty()) throw UsageError(message + "; there are none here");
  message += fmt::format("; did you mean '{}'?", nearest(wanted.substr(0, longest_shown), choices));
  if (choices.size() <= 12) message += fmt::format(" The choices: {}", join(choices, ", "));
  throw UsageError(message);
}

std::optional<double> to_number(std::string_view text) {
  double value = 0;
  const char* const end = std::to_address(text.end());
  const auto [rest, error] = std::from_chars(std::to_address(text.begin()), end, value);
  if (error != std::errc{} || rest != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

bool fits_any(const std::vector<std::string>& patterns, const std::string& text) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
  });
}

}  // namespace portbench::base
