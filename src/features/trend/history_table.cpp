#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "portbench/base/errors.hpp"
#include "portbench/base/text.hpp"
#include "portbench/import/columns.hpp"
#include "portbench/trend/history.hpp"

// Reading a history from a CSV: which column is what, and which way is worse.
namespace portbench::trend {
namespace {

using Header = std::vector<std::string>;

// In the order of preference.
const Header time_names{"date", "timestamp", "datetime", "commit_date", "started", "time"};
const Header commit_names{"commit",    "sha",     "revision",   "commit_sha", "commit_hash",
                          "commit_id", "git_sha", "git_commit", "hash",       "rev"};
const Header series_names{"name", "benchmark", "case", "test", "kernel", "metric", "series"};

const Header counter_words{"build", "run",   "job",    "pipeline", "pr",
                           "id",    "index", "number", "no",       "attempt"};
const Header count_words{"count",  "num",    "allocations", "allocs",  "errors", "warnings",
                         "misses", "faults", "leaks",       "retries", "calls"};

/// The column that the user named, or else the first of the usual ones.
std::optional<std::size_t> find_column(const Header& header, const std::string& given,
                                       const Header& usual) {
  for (const std::string& name : given.empty() ? usual : Header{given}) {
    const auto found = std::ranges::find_if(header, [&](const std::string& title) {
      return title == name ||
             (!base::words_in(name).empty() && base::words_in(title) == base::words_in(name));
    });
    if (found != header.end()) return found - header.begin();
  }
  return std::nullopt;
}

class HistoryTable {
 public:
  HistoryTable(imports::Table table, const HistoryColumns& given)
      : table_(std::move(table)), given_(given) {
    for (const std::string& name : given.values)
      values_.push_back(column_named(name, "--value-column"));
    for (const std::string& name : given.names)
      keys_.push_back(column_named(name, "--name-column"));
    read_rows();
    if (given.names.empty()) find_keys();
  }

  History history() {
    const std::optional<std::size_t> units = find_column(table_.header, "", {"unit", "units"});
    for (std::size_t c = 0; c < table_.columns.size() && given_.values.empty(); ++c) {
      // A column without a name holds the row numbers that data frames write.
      if (taken_.contains(c) || base::contains(keys_, c) || c == units || table_.header[c].empty())
        continue;
      if (counts_runs(table_.columns[c])) {
        history_.notes.push_back(
            fmt::format("leaving out the column '{}', which numbers the runs; name it with "
                        "--value-column to read it",
                        table_.header[c]));
      } else {
        values_.push_back(c);
      }
    }
    std::erase_if(values_, [&](std::size_t c) { return !holds_numbers(table_.columns[c]); });

    std::map<std::string, std::vector<std::size_t>> rows_by_key;
    Header in_order;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const auto [entry, is_new] = rows_by_key.try_emplace(key_of(row));
      entry->second.push_back(row);
      if (is_new) in_order.push_back(entry->first);
    }
    for (const std::string& key : in_order) {
      for (const std::size_t c : values_)
        add_series(key, rows_by_key[key], table_.columns[c],
                   values_.size() == 1 ? units : std::nullopt);
    }
    if (history_.series.empty())
      throw base::UsageError("it has no column of numbers beside time and commit");
    return std::move(history_);
  }

 private:
  std::size_t column_named(const std::string& name, const std::string& flag) const {
    if (const auto found = find_column(table_.header, name, {})) return *found;
    throw base::UsageError(fmt::format("{}: there is no column '{}'; the columns are {}", flag,
                                       name, base::join(table_.header, ", ")));
  }

  void read_rows() {
    const std::size_t commit = *find_column(table_.header, given_.commit, commit_names);
    const std::size_t time = *find_column(table_.header, given_.time, time_names);
    taken_ = {commit, time};
    std::vector<double> times;
    if (base::contains(values_, time)) {
      history_.notes.emplace_back(
          "no column gives the date, so the rows are taken as oldest first");
      for (const imports::Field& field : table_.columns[time].fields) times.push_back(field.line);
    } else {
      times = times_in(time);
    }
    for (const imports::Field& field : table_.columns[commit].fields) {
      const std::size_t mark = field.text.find("E+");
      if (mark != std::string::npos && field.text.find_first_not_of("0123456789.,") == mark) {
        throw base::UsageError(
            fmt::format("line {}: a spreadsheet has turned a commit into the number {}; import "
                        "that column as text",
                        field.line, field.text));
      }
      rows_.push_back({times[rows_.size()], field.text});
    }
  }

  std::vector<double> times_in(std::size_t time) {
    imports::Column column = table_.columns[time];
    const std::optional<std::size_t> clock = find_column(table_.header, "time", {});
    if (clock && clock != time && imports::is_time_of_day(table_.columns[*clock])) {
      for (std::size_t row = 0; row < column.fields.size(); ++row)
        column.fields[row].text += " " + table_.columns[*clock].fields[row].text;
      taken_.insert(*clock);
    }
    std::vector<double> times = imports::read_times(column);
    // A spreadsheet's dates count the days since 1900, and are the smallest numbers that can be
    // dates.
    constexpr double earliest_date = 30'000;
    const bool may_be_durations =
        given_.time.empty() && clock == time && std::ranges::max(times) < earliest_date &&
        !std::ranges::is_sorted(times) && !std::ranges::is_sorted(times, std::greater()) &&
        std::ranges::any_of(times, [](double value) { return value != std::floor(value); });
    if (may_be_durations) {
      throw base::UsageError(
          fmt::format("the column '{0}' may hold durations or order the rows; say which with "
                      "--value-column {0} or --time-column {0}",
                      column.name));
    }
    return times;
  }

  std::string key_of(std::size_t row) const {
    Header parts;
    for (const std::size_t c : keys_) parts.push_back(table_.columns[c].fields[row].text);
    return base::join(parts, "/");
  }

  /// How many rows differ in their commit or their key.
  std::size_t distinct_rows() const {
    std::set<std::pair<std::string, std::string>> distinct;
    for (std::size_t row = 0; row < rows_.size(); ++row)
      distinct.emplace(rows_[row].commit, key_of(row));
    return distinct.size();
  }

  /// A column is part of a series' name if it tells the rows of one commit apart, and has the same
  /// few values for all commits. A measured number has new ones each time.
  void find_keys() {
    if (const auto name = find_column(table_.header, "", series_names);
        name && !base::contains(values_, *name) && !taken_.contains(*name) &&
        !is_numeric(table_.columns[*name]))
      keys_.push_back(*name);
    std::set<std::string_view> commits;
    for (const Point& row : rows_) commits.insert(row.commit);
    for (const bool numeric : {false, true}) {
      for (std::size_t c = 0; c < table_.columns.size(); ++c) {
        const imports::Column& column = table_.columns[c];
        const std::size_t before = distinct_rows();
        if (before == rows_.size()) return;
        if (taken_.contains(c) || base::contains(keys_, c) || base::contains(values_, c) ||
            is_numeric(column) != numeric ||
            imports::has_word(column.name, {"unit", "units", "repetition", "rep", "trial",
                                            "iteration", "run", "attempt"}))
          continue;
        std::set<std::string_view> texts;
        for (const imports::Field& field : column.fields) texts.insert(field.text);
        const bool recurs = numeric ? 2 * texts.size() * commits.size() <= 3 * rows_.size() &&
                                          c + 1 < table_.columns.size()
                                    : 2 * texts.size() <= rows_.size();
        if (!recurs) continue;
        keys_.push_back(c);
        if (2 * distinct_rows() < 3 * before) keys_.pop_back();
      }
    }
  }

  static bool is_numeric(const imports::Column& column) {
    const auto starts_with_digit = [](const imports::Field& field) {
      return !field.text.empty() && field.text.find_first_of("0123456789") == 0;
    };
    return 2 * std::ranges::count_if(column.fields, starts_with_digit) >= std::ssize(column.fields);
  }

  bool holds_numbers(const imports::Column& column) {
    std::ptrdiff_t filled = 0;
    std::ptrdiff_t numbers = 0;
    for (const imports::Field& field : column.fields) {
      filled += imports::is_blank(field) ? 0 : 1;
      numbers +=
          imports::read_quantities({column.name, {field}}, table_.separator).values.front() ? 1 : 0;
    }
    if (numbers > 0 && 2 * numbers >= filled) return true;
    history_.notes.push_back(
        fmt::format("leaving out the column '{}', which holds no numbers", column.name));
    return false;
  }

  /// By its name, as `build` or `run_id`, and by whole numbers that never fall as time goes on.
  bool counts_runs(const imports::Column& column) const {
    const Header words = base::words_in(column.name);
    if (!std::ranges::all_of(
            words, [](const std::string& word) { return base::contains(counter_words, word); }))
      return false;
    std::multimap<double, double> by_time;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const std::optional<double> number = base::to_number(column.fields[row].text);
      if (!number || *number != std::floor(*number)) return false;
      by_time.emplace(rows_[row].time, *number);
    }
    std::vector<std::pair<double, double>> pairs(by_time.begin(), by_time.end());
    std::ranges::sort(pairs);
    return std::ranges::is_sorted(pairs, {}, &std::pair<double, double>::second) ||
           words != Header{"build"};  // which could also be the seconds that a build takes
  }

  void add_series(const std::string& key, const std::vector<std::size_t>& rows,
                  const imports::Column& all, std::optional<std::size_t> units) {
    imports::Column column{all.name};
    for (const std::size_t row : rows) {
      imports::Field& field = column.fields.emplace_back(all.fields[row]);
      if (units && field.text.find_first_of("0123456789") != std::string::npos)
        field.text += " " + table_.columns[*units].fields[row].text;
    }
    const imports::Quantities numbers = imports::read_quantities(column, table_.separator);
    const bool names_itself =
        !key.empty() && base::contains(Header{"value", "result"}, base::lower_case(all.name));
    const std::string& title = names_itself ? key : all.name;
    const std::optional<imports::Dimension> dimension = imports::dimension_of_unit(numbers.unit);
    Series series{.id = key.empty() ? all.name : key + (values_.size() > 1 ? " " + all.name : ""),
                  .higher_is_better =
                      given_.higher_is_better || (dimension ? dimension == imports::Dimension::rate
                                                            : imports::names_a_rate(title)),
                  .is_count = !dimension && imports::has_word(title, count_words)};
    std::size_t others = 0;
    for (std::size_t k = 0; k < rows.size(); ++k) {
      if (!numbers.values[k]) continue;
      const double value =
          series.is_count && numbers.values[k] == 0 ? zero_count : *numbers.values[k];
      const Point& row = rows_[rows[k]];
      if (value > 0) {
        series.points.push_back({row.time, row.commit, value});
      } else {
        ++others;
        series.last_failure = std::max<std::optional<double>>(series.last_failure, row.time);
      }
    }
    if (series.points.empty()) {
      history_.notes.push_back(
          fmt::format("leaving out '{}', which holds no number above 0", series.id));
      return;
    }
    if (others > 0)
      history_.notes.push_back(
          fmt::format("leaving out {} values of '{}' that are not above 0", others, series.id));
    // Rows with one time keep their order, which is the reverse in a table that starts with the
    // newest.
    if (rows_.front().time > rows_.back().time) std::ranges::reverse(series.points);
    history_.series.push_back(std::move(series));
  }

  imports::Table table_;
  const HistoryColumns& given_;
  std::vector<Point> rows_;      ///< without values
  std::set<std::size_t> taken_;  ///< the columns of the time and the commit
  std::vector<std::size_t> keys_;
  std::vector<std::size_t> values_;
  History history_;
};

}  // namespace

History parse_history(std::string_view text, const HistoryColumns& given) {
  if (base::trim(text).empty()) throw base::UsageError("the file is empty");
  std::optional<imports::Table> table = imports::read_table(
      text,
      [&](const Header& header) {
        return find_column(header, given.time, time_names) &&
               find_column(header, given.commit, commit_names);
      },
      [&](const std::string& first) { return !find_column({first}, given.time, time_names); });
  if (!table) {
    throw base::UsageError(fmt::format(
        "it is no result file, and no CSV with the columns {} and {}; name others with "
        "--time-column and --commit-column",
        given.time.empty() ? "time" : given.time, given.commit.empty() ? "commit" : given.commit));
  }
  return HistoryTable(std::move(*table), given).history();
}

}  // namespace portbench::trend
