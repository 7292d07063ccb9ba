#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Names, as users type and read them.
namespace portbench::base {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);

/// The trimmed parts between separators; at least one.
std::vector<std::string> split(std::string_view text, char separator);
/// The runs of letters and digits, in lower case. The characters in `more` count as letters.
std::vector<std::string> words_in(std::string_view text, std::string_view more = "");
/// With `to` in place of each `from`, which is not empty.
std::string replaced(std::string_view text, std::string_view from, std::string_view to);
/// As one word for the shell.
std::string shell_word(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// "1 case", "2 cases".
std::string counted(std::size_t count, std::string_view noun);

/// The first items, and then "and 3 more".
std::vector<std::string> at_most(std::size_t most, std::vector<std::string> items);

template <class Values, class Value>
bool contains(const Values& values, const Value& value) {
  return std::ranges::find(values, value) != values.end();
}

/// The choice that `typed` names, in any letter case. Otherwise throws UsageError with the nearest
/// one; `what` is the kind of thing, such as "layout".
std::string choose(std::string_view what, std::string_view typed,
                   const std::vector<std::string>& choices);

/// A finite number that takes up the whole text.
std::optional<double> to_number(std::string_view text);

/// `*` and `?` are wildcards, and a backslash takes their meaning away.
bool fits_any(const std::vector<std::string>& patterns, const std::string& text);

}  // namespace portbench::base
