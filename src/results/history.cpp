#include "portbench/results/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "portbench/bench/errors.hpp"
#include "portbench/bench/input_file.hpp"
#include "portbench/bench/text.hpp"
#include "portbench/results/columns.hpp"
#include "portbench/results/import.hpp"
#include "portbench/results/result_file.hpp"

namespace portbench::results {
namespace {

using bench::UsageError;

std::optional<std::size_t> find_column(const std::vector<std::string>& header,
                                       std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const auto found = std::ranges::find(header, name, bench::lower_case);
    if (found != header.end()) return found - header.begin();
  }
  return std::nullopt;
}

std::optional<std::size_t> time_column(const std::vector<std::string>& header) {
  return find_column(header, {"time", "timestamp", "date"});
}

std::optional<std::size_t> commit_column(const std::vector<std::string>& header) {
  return find_column(header, {"commit", "sha", "revision"});
}

void require_whole_commit(const Field& commit) {
  const std::size_t mark = commit.text.find("E+");
  if (mark == std::string::npos || commit.text.find_first_not_of("0123456789.,") != mark) return;
  throw UsageError(fmt::format(
      "line {}: a spreadsheet has turned a commit into the number {}; import that column as text",
      commit.line, commit.text));
}

void add_points(History& history, const Column& column, const std::vector<Point>& rows,
                char separator) {
  const auto numbers = read_numbers(column, separator);
  Series series{.id = column.name};
  std::size_t others = 0;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    if (numbers[row] > 0)
      series.points.push_back({rows[row].time, rows[row].commit, *numbers[row]});
    if (!numbers[row] || *numbers[row] > 0) continue;
    ++others;
    series.last_failure = std::max<std::optional<double>>(series.last_failure, rows[row].time);
  }
  if (series.points.empty()) {
    if (!column.name.empty())
      history.notes.push_back(
          fmt::format("leaving out the column '{}', which holds no number above 0", column.name));
    return;
  }
  if (others > 0)
    history.notes.push_back(
        fmt::format("leaving out {} values of '{}' that are not above 0", others, column.name));
  // Rows with one time keep their order, which is the reverse in a table that starts with the
  // newest.
  if (rows.front().time > rows.back().time) std::ranges::reverse(series.points);
  history.series.push_back(std::move(series));
}

History history_of(const Result& result, const std::string& file) {
  const auto time = read_time(result.run.started);
  if (!time) throw UsageError(file + " does not say when it ran, so it has no place in a history");
  History history;
  if (!result.run.injected_fault.empty())
    history.notes.push_back(file + " was made with an injected fault");
  const std::vector<std::string> names = distinct_names(result.cases);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto& seconds = result.cases[i].seconds;
    if (result.cases[i].status == Status::wrong || result.cases[i].status == Status::error)
      history.series.push_back({.id = names[i], .is_seconds = true, .last_failure = time});
    if (!seconds || seconds->median <= 0) continue;
    const Point point{
        *time, result.build.commit.empty() ? file : result.build.commit, seconds->median,
        static_cast<double>(std::max<std::int64_t>(result.cases[i].spec.elements(), 1))};
    history.series.push_back({.id = names[i], .is_seconds = true, .points = {point}});
  }
  return history;
}

History read_one(const std::filesystem::path& file) {
  if (bench::lower_case(file.extension().string()) == ".json" ||
      journal_path(file.stem()) == file.filename())
    return history_of(import_result(file), file.string());
  const std::string text = bench::read_input(file, "history", max_result_bytes);
  return bench::at_place(file.string(), [&] {
    return looks_like_json(text) ? history_of(parse_any_result(text), file.string())
                                 : parse_history(text);
  });
}

}  // namespace

History parse_history(std::string_view text) {
  if (bench::trim(text).empty()) throw UsageError("the file is empty");
  const std::optional<Table> table = read_table(text, [](const std::vector<std::string>& header) {
    return time_column(header) && commit_column(header);
  });
  if (!table) throw UsageError("it is no result file, and no CSV with the columns time and commit");
  const std::size_t time = *time_column(table->header);
  const std::size_t commit = *commit_column(table->header);
  std::vector<Point> rows;
  for (const double when : read_times(table->columns[time])) {
    const Field& field = table->columns[commit].fields[rows.size()];
    require_whole_commit(field);
    rows.push_back({when, field.text});
  }
  History history;
  for (std::size_t c = 0; c < table->columns.size(); ++c) {
    // A column without a name holds the row numbers that data frames write.
    if (c != time && c != commit && !table->columns[c].name.empty())
      add_points(history, table->columns[c], rows, table->separator);
  }
  if (history.series.empty())
    throw UsageError("it has no column of numbers beside time and commit");
  return history;
}

History read_history(const std::vector<std::string>& paths) {
  History all;
  std::map<std::string, std::size_t> places;
  std::set<std::tuple<std::size_t, double, std::string, double>> seen;  // a file may be given twice
  for (const std::string& path : paths) {
    for (const std::filesystem::path& file : files_at(path)) {
      History one = read_one(file);
      all.notes.insert(all.notes.end(), one.notes.begin(), one.notes.end());
      decltype(seen) fresh;
      for (Series& series : one.series) {
        const auto [place, is_new] = places.emplace(series.id, all.series.size());
        if (is_new) all.series.push_back({series.id, series.is_seconds});
        Series& joined = all.series[place->second];
        joined.last_failure = std::max(joined.last_failure, series.last_failure);
        for (Point& point : series.points) {
          const std::tuple key{place->second, point.time, point.commit, point.value};
          if (seen.contains(key)) continue;
          fresh.insert(key);
          joined.points.push_back(std::move(point));
        }
      }
      seen.merge(fresh);
    }
  }
  if (seen.empty()) throw UsageError("these files hold no times");
  return all;
}

}  // namespace portbench::results
