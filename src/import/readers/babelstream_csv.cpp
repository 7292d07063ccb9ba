#include <fmt/format.h>

#include <map>
#include <utility>

#include "portbench/base/errors.hpp"
#include "portbench/base/text.hpp"
#include "portbench/import/columns.hpp"
#include "portbench/import/readers/stream_log.hpp"

// What BabelStream prints with --csv, also after a spreadsheet has saved it again.
namespace portbench::imports {
namespace {

std::string column_key(const std::string& name) { return base::join(base::words_in(name), "_"); }

/// BabelStream prints up to six digits and no zeros after them, so a cut shows as fewer.
bool looks_cut(const std::string& last, const std::string& before) {
  return decimals_of(last) < decimals_of(before) || last.ends_with('0') || last.ends_with('.');
}

void set_figure(StreamRow& row, const std::string& key, double value) {
  if (key == "num_times") row.setup.repetitions = value;
  if (key == "n_elements") row.setup.elements = value;
  if (key == "sizeof") row.setup.type = value == 4 ? "f32" : "f64";
  if (key == "min_runtime") row.min = value;
  if (key == "max_runtime") row.max = value;
  if (key == "avg_runtime") row.average = value;
  if (key.ends_with("_per_sec"))
    row.bytes_per_second = value * bytes_in_unit(key.substr(key.starts_with("max_") ? 4 : 0));
}

std::vector<StreamRow> rows_of(const Table& table, int line, Gathering& gathering) {
  static const std::vector<std::string> figures{
      "num_times", "n_elements", "sizeof", "min_runtime", "max_runtime", "avg_runtime", "runtime"};
  std::vector<StreamRow> rows(table.columns.front().fields.size());
  for (const Column& column : table.columns) {
    const std::string key = column_key(column.name);
    if (key == "function") {
      for (std::size_t k = 0; k < rows.size(); ++k)
        rows[k].kernel = base::lower_case(column.fields[k].text);
    } else if (base::contains(figures, key) || key.ends_with("_per_sec")) {
      const auto values = read_numbers(column, table.separator);
      for (std::size_t k = 0; k < rows.size(); ++k) {
        if (values[k] >= 0 && values[k] < 1e18)
          set_figure(rows[k], key, *values[k]);
        else
          rows[k].problem = "its row lacks " + key + "; is the file cut short?";
      }
    } else if (!key.empty()) {
      gathering.leave_unread(line, "BabelStream prints no column " + excerpt(column.name));
    }
  }
  for (StreamRow& row : rows) {
    if (!is_stream_kernel(row.kernel))
      throw base::UsageError(excerpt(row.kernel) + " is no kernel of BabelStream");
    if (row.problem.empty() && !(row.bytes_per_second >= 1)) row.problem = "its row has no rate";
  }
  return rows;
}

}  // namespace

bool StreamLog::take_babelstream_csv(const LogLine& line) {
  const bool is_header = line.holds("function") && line.holds("elements") && line.holds("sizeof");
  if (is_header) {
    read_csv_rows();
    StreamRun& run = run_before_table(line, results::babelstream_impl);
    ++run.tables;
    if (!line.holds("avg")) run.kernels = {"triad"};
    csv_ = {.header = line.fields, .line = line.number};
    return true;
  }
  const auto separators = std::ranges::count_if(
      line.fields, [](char c) { return c == ',' || c == ';' || c == '\t' || c == '|'; });
  if (csv_.header.empty() || separators == 0 || latest(results::babelstream_impl) == nullptr ||
      runs_.back().has_banner ||
      !std::ranges::any_of(base::words_in(line.fields, "-_/"), is_stream_kernel))
    return false;
  csv_.rows += line.fields + "\n";
  csv_.is_ended = line.is_ended;
  return true;
}

void StreamLog::read_csv_rows() {
  if (csv_.rows.empty()) return;
  const std::string text = csv_.header + "\n" + std::exchange(csv_.rows, {});
  const auto is_header = [](const std::vector<std::string>& names) {
    return std::ranges::count(names, "function", column_key) > 0;
  };
  StreamRun& run = runs_.back();
  try {
    const std::optional<Table> table =
        read_table(text, is_header, [](const std::string&) { return false; });
    if (!table) throw base::UsageError("it has no column named function");
    std::vector<StreamRow> rows = rows_of(*table, csv_.line, gathering_);
    const Column& last = table->columns.back();
    if (!csv_.is_ended && column_key(last.name) == "avg_runtime" &&
        looks_cut(last.fields.back().text, table->columns.end()[-2].fields.back().text))
      rows.back().problem = "the file is cut short in this row, which has no line end";
    // Only its rows show that a run was of `copy` alone.
    if (rows.size() == 1 && run.rows.empty() && csv_.is_ended && run.tables == 1)
      run.kernels = {rows.front().kernel};
    run.rows.insert(run.rows.end(), rows.begin(), rows.end());
  } catch (const base::UsageError& error) {
    const std::string problem =
        fmt::format("in the table whose first line is line {}, {}", csv_.line, error.what());
    for (const std::string& kernel : run.kernels)
      run.rows.push_back({.kernel = kernel, .problem = problem});
  }
}

}  // namespace portbench::imports
