#include "portbench/import/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "portbench/base/input_file.hpp"
#include "portbench/base/text.hpp"

namespace portbench::imports {
namespace {

using base::UsageError;
using Row = std::vector<std::string>;

class Rows {
 public:
  Rows(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  bool ended() const { return rest_.empty(); }
  /// Where the last row began.
  int line() const { return row_line_; }
  std::size_t fields() const { return fields_; }
  bool quote_is_open() const { return quoted_; }
  /// The last row has no line end, and fewer fields than this.
  bool stops_short_of(std::size_t fields) const {
    return ended() && line_ == row_line_ && fields_ < fields;
  }

  /// Without the empty fields at its end.
  Row next() {
    row_line_ = line_;
    Row row(1);
    while (!rest_.empty()) {
      const char c = take();
      const bool ends_line = c == '\n' || (c == '\r' && !rest_.starts_with('\n'));
      line_ += ends_line ? 1 : 0;
      if (c == '"' && quoted_ && rest_.starts_with('"')) {
        row.back() += take();
      } else if (c == '"' && (quoted_ || base::trim(row.back()).empty())) {
        quoted_ = !quoted_;
      } else if (!quoted_ && ends_line) {
        break;
      } else if (!quoted_ && c == separator_) {
        row.emplace_back();
      } else {
        row.back() += c;
      }
    }
    fields_ = row.size();
    for (std::string& field : row)
      field = base::trim(base::replaced(base::replaced(field, "\u00A0", " "), "\u202F", " "));
    while (!row.empty() && row.back().empty()) row.pop_back();
    return row;
  }

 private:
  char take() {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  std::string_view rest_;
  char separator_;
  bool quoted_ = false;
  int line_ = 1;
  int row_line_ = 1;
  std::size_t fields_ = 0;
};

/// The line below a Markdown table's header.
bool is_rule(const Row& row) {
  return std::ranges::all_of(row, [](const std::string& field) {
    return field.empty() ||
           (field.size() > 1 && field.find_first_not_of("-:") == std::string::npos);
  });
}

Table read_below(const Row& header, Rows& rows, char separator, bool keeps_hashes) {
  Table table{separator, header};
  std::set<std::string> names;
  for (const std::string& name : header) {
    if (!name.empty() && !names.insert(name).second)
      throw UsageError(fmt::format("line {}: two columns are named '{}'", rows.line(), name));
    table.columns.push_back({name});
  }
  while (!rows.ended()) {
    Row row = rows.next();
    if (rows.quote_is_open())
      throw UsageError(
          fmt::format("line {}: a quote is never closed; is the file cut short?", rows.line()));
    if (row.empty() || row == header || is_rule(row)) continue;
    const bool looks_like_data = rows.fields() >= header.size() && !row.front().starts_with("# ");
    if (row.front().starts_with('#') && !(keeps_hashes && looks_like_data)) continue;
    if (rows.stops_short_of(header.size()))
      throw UsageError(
          fmt::format("line {} stops in the middle; is the file cut short?", rows.line()));
    if (row.size() > header.size()) {
      throw UsageError(fmt::format(
          "line {} has {} fields, and the header {}; put text or numbers that hold '{}' in quotes",
          rows.line(), row.size(), header.size(), separator));
    }
    row.resize(header.size());
    for (std::size_t c = 0; c < row.size(); ++c)
      table.columns[c].fields.push_back({std::move(row[c]), rows.line()});
  }
  if (table.columns.front().fields.empty()) throw UsageError("it has no rows below its header");
  return table;
}

}  // namespace

std::optional<Table> read_table(
    std::string_view text, const std::function<bool(const Row&)>& is_header,
    const std::function<bool(const std::string&)>& may_start_with_hash) {
  text = base::utf8_text(text);
  base::require_short_lines(text);
  for (const char separator : {',', ';', '\t', '|'}) {
    for (Rows rows(text, separator); !rows.ended();) {
      if (const Row row = rows.next(); is_header(row))
        return read_below(row, rows, separator, may_start_with_hash(row.front()));
    }
  }
  return std::nullopt;
}

}  // namespace portbench::imports
