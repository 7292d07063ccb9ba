#pragma once

#include <compare>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The lines of a job's log, without what a launcher or a logger has put in front of them.
namespace portbench::imports {

/// Who printed a line, as far as its label says.
struct Origin {
  std::string host;
  std::optional<int> rank;
  std::optional<int> job;

  friend auto operator<=>(const Origin&, const Origin&) = default;
};

struct LogLine {
  int number = 0;
  Origin origin;
  std::string fields;  ///< as it stands, for a table in CSV
  std::string text;    ///< without the quotes and the empty fields that a spreadsheet adds
  std::vector<std::string> words;  ///< of `text`, in lower case; never empty
  bool is_ended = true;            ///< false for a last line that may have been cut

  /// Whether its first words are these, and at least `more` follow.
  bool starts(std::initializer_list<std::string_view> first, std::size_t more = 0) const;
  /// Whether these words follow each other anywhere in it. They may be parts of longer ones.
  bool holds(std::string_view phrase) const;
  /// The number in the word after this one.
  std::optional<double> number_after(std::string_view word) const;
  /// The trimmed text after the first `mark`, which is in lower case. Empty if there is none.
  std::string text_after(std::string_view mark) const;
};

/// Hands over each line that is not blank. Throws UsageError if the text is not UTF-8.
///
/// A label is whatever stands before one of `landmarks`, which are starts of lines that the tools
/// print. Other lines have a label if theirs differs from such a one only in its numbers and dates.
void for_each_log_line(std::string_view text, const std::vector<std::string_view>& landmarks,
                       const std::function<void(const LogLine&)>& take);

/// A whole number that can count devices or ranks.
std::optional<int> small_count(std::string_view text);

/// How many digits follow the decimal mark.
std::size_t decimals_of(std::string_view number);

}  // namespace portbench::imports
