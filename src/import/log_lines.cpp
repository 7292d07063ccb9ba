#include "portbench/import/log_lines.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <unordered_map>

#include "portbench/base/input_file.hpp"
#include "portbench/base/text.hpp"

namespace portbench::imports {
namespace {

constexpr std::size_t longest_label = 200;
constexpr std::size_t nowhere = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool is_month(const std::string& word) {
  static const std::set<std::string> months{"jan", "feb", "mar", "apr", "may", "jun",
                                            "jul", "aug", "sep", "oct", "nov", "dec"};
  return months.contains(word);
}

/// A word of a label that says when or how a line was printed, and not by whom.
bool is_filler(std::string_view word) {
  static const std::set<std::string> fillers{
      "mon", "tue", "wed",    "thu",    "fri", "sat", "sun",  "t",    "z",       "am",    "pm",
      "utc", "f",   "stdout", "stderr", "out", "err", "info", "warn", "warning", "error", "debug"};
  const bool is_zone = word.size() >= 3 && word.size() <= 4 && word.ends_with('T') &&
                       std::ranges::all_of(word, [](char c) { return c >= 'A' && c <= 'Z'; });
  const std::string lower = base::lower_case(word);
  return is_zone || is_month(lower) || fillers.contains(lower);
}

/// Calls `take(shape, length)` for each start of the line that ends with a whole word or mark. A
/// shape has a 9 for each number and an @ for each filler, and no blanks.
template <class Take>
void for_each_shape(std::string_view line, const Take& take) {
  std::string shape;
  for (std::size_t at = 0; at < std::min(line.size(), longest_label);) {
    const std::size_t start = at++;
    const char first = line[start];
    if (first == ' ' || first == '\t') continue;
    while (at < line.size() &&
           (is_digit(first) ? is_digit(line[at]) : is_letter(first) && is_letter(line[at])))
      ++at;
    const std::string_view word = line.substr(start, at - start);
    shape += is_digit(first) ? "9" : (is_letter(first) && is_filler(word) ? "@" : word);
    take(shape, at);
  }
}

/// Takes Open MPI's `[job,rank]` out of the label. A host in it is the launcher's, not the rank's.
Origin cut_open_mpi_tag(std::string& label) {
  for (std::size_t open = 0; (open = label.find('[', open)) != nowhere; ++open) {
    const std::string tag = label.substr(open + 1, label.find(']', open) - open - 1);
    // A spreadsheet takes the comma for the end of a cell, and may save another mark there.
    const std::string pair =
        base::replaced(base::replaced(tag.substr(tag.rfind('@') + 1), ";", ","), "\t", ",");
    const std::vector<std::string> numbers = base::split(pair, ',');
    if (numbers.size() != 2 || !small_count(numbers[0]) || !small_count(numbers[1])) continue;
    label.erase(open, tag.size() + 2);
    return {.rank = small_count(numbers[1]), .job = small_count(numbers[0])};
  }
  return {};
}

/// `3:` from srun, `[3]` from MPICH, `3>`, or `rank 3`.
std::optional<int> rank_in(std::string label) {
  label = base::replaced(base::replaced(base::lower_case(label), "]", "] "), "[rank", "rank");
  bool is_dated = false;
  std::string before;
  for (const std::string& word : base::split(label, ' ')) {
    if (word.empty()) continue;
    is_dated = is_dated || is_month(word.substr(word.starts_with('[') ? 1 : 0));
    const std::size_t start = word.find_first_not_of(word.starts_with("rank") ? "rank=_" : "[");
    const std::size_t end = word.find_last_not_of("]:>|") + 1;
    const std::string number = start < end ? word.substr(start, end - start) : "";
    const bool is_marked = number.size() < word.size() || before == "rank";
    const bool is_year = is_dated && number.size() == 4;
    if (is_marked && !is_year && small_count(number)) return small_count(number);
    before = word;
  }
  return std::nullopt;
}

std::string host_in(std::string_view label) {
  const auto is_part = [](char c) {
    return is_digit(c) || is_letter(c) || std::string_view("._-/").find(c) != nowhere;
  };
  for (const auto* at = label.begin(); at != label.end();) {
    const auto* const start = std::find_if(at, label.end(), is_part);
    at = std::find_if_not(start, label.end(), is_part);
    const std::string_view name(start, at);
    if (name.empty() || is_filler(name) || base::lower_case(name).starts_with("rank")) continue;
    const bool is_address = std::ranges::count(name, '.') == 3;
    if (is_letter(name[0]) || name.starts_with("./") || name[0] == '/' || is_address)
      return std::string(name);
  }
  return {};
}

Origin origin_of(std::string label) {
  const Origin tagged = cut_open_mpi_tag(label);
  return {host_in(label), tagged.rank ? tagged.rank : rank_in(label), tagged.job};
}

/// Calls `take(line, is_ended)`, without a terminal's colours.
template <class Take>
void for_each_raw_line(std::string_view text, const Take& take) {
  for (std::string line; !text.empty();) {
    const auto end = static_cast<std::size_t>(
        std::ranges::find_if(text, [](char c) { return c == '\r' || c == '\n'; }) - text.begin());
    line.clear();
    for (std::size_t at = 0; at < end; ++at) {
      if (text[at] != '\x1B') line += text[at];
      if (text[at] != '\x1B') continue;
      while (at < end && !is_letter(text[at])) ++at;
    }
    take(line, end < text.size());
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
}

class Labels {
 public:
  Labels(std::string_view text, const std::vector<std::string_view>& landmarks) {
    for_each_raw_line(text, [&](std::string_view line, bool) {
      for (const std::string_view landmark : landmarks) learn(line, line.find(landmark));
    });
    if (uses_.empty()) return;
    // A sentence that merely holds a landmark has no others like it.
    for_each_raw_line(text, [&](std::string_view line, bool) {
      for_each_shape(line, [&](const std::string& shape, std::size_t) {
        if (const auto found = uses_.find(shape); found != uses_.end()) ++found->second;
      });
    });
    std::erase_if(uses_, [](const auto& entry) { return entry.second < 3; });
  }

  std::size_t length_in(std::string_view line) const {
    std::size_t longest = 0;
    if (uses_.empty()) return longest;
    for_each_shape(line, [&](const std::string& shape, std::size_t length) {
      if (uses_.contains(shape)) longest = length;
    });
    return longest;
  }

 private:
  void learn(std::string_view line, std::size_t length) {
    if (length == 0 || length > longest_label ||
        std::string_view(" \t:]>|)").find(line[length - 1]) == nowhere)
      return;
    std::string whole;
    for_each_shape(line.substr(0, length),
                   [&](const std::string& shape, std::size_t) { whole = shape; });
    if (!whole.empty()) uses_.try_emplace(whole);
  }

  std::unordered_map<std::string, std::int64_t> uses_;  ///< by shape
};

std::string without_cells(std::string_view fields) {
  const std::string_view text = fields.substr(0, fields.find_last_not_of(",; \t") + 1);
  if (text.size() < 2 || text.front() != '"' || text.back() != '"') return std::string(text);
  return base::replaced(base::trim(text.substr(1, text.size() - 2)), "\"\"", "\"");
}

}  // namespace

bool LogLine::starts(std::initializer_list<std::string_view> first, std::size_t more) const {
  return words.size() >= first.size() + more &&
         std::equal(first.begin(), first.end(), words.begin());
}

bool LogLine::holds(std::string_view phrase) const {
  const auto same = [](char c, char lower) {
    return std::tolower(static_cast<unsigned char>(c)) == lower;
  };
  return !std::ranges::search(text, phrase, same).empty();
}

std::optional<double> LogLine::number_after(std::string_view word) const {
  const auto found = std::ranges::find(words, word);
  if (words.end() - found < 2) return std::nullopt;
  return base::to_number(found[1].substr(0, found[1].find_last_not_of(",:") + 1));
}

std::string LogLine::text_after(std::string_view mark) const {
  const std::size_t at = base::lower_case(text).find(mark);
  return at == nowhere ? "" : std::string(base::trim(text.substr(at + mark.size())));
}

void for_each_log_line(std::string_view text, const std::vector<std::string_view>& landmarks,
                       const std::function<void(const LogLine&)>& take) {
  // Files that were joined may each have brought a byte-order mark.
  const std::string plain =
      base::replaced(base::replaced(base::utf8_text(text), "\u00A0", " "), "\uFEFF", "");
  const Labels labels(plain, landmarks);
  LogLine line;
  std::string last_label;
  for_each_raw_line(plain, [&](std::string_view raw, bool is_ended) {
    ++line.number;
    const std::string_view label = raw.substr(0, labels.length_in(raw));
    if (label != last_label) line.origin = origin_of(last_label = label);
    line.fields = base::trim(raw.substr(label.size()));
    line.text = without_cells(line.fields);
    line.words = base::split(base::replaced(base::lower_case(line.text), "\t", " "), ' ');
    std::erase(line.words, "");
    line.is_ended = is_ended;
    if (!line.words.empty()) take(line);
  });
}

std::optional<int> small_count(std::string_view text) {
  if (text.empty() || text.size() > 6 || !std::ranges::all_of(text, is_digit)) return std::nullopt;
  return std::stoi(std::string(text));
}

std::size_t decimals_of(std::string_view number) {
  const std::size_t mark = number.find_first_of(".,");
  if (mark == nowhere) return 0;
  return std::min(number.find_first_not_of("0123456789", mark + 1), number.size()) - mark - 1;
}

}  // namespace portbench::imports
