#include "portbench/trend/column_roles.hpp"

#include <fmt/format.h>

#include <cmath>

#include "portbench/import/columns.hpp"
#include "portbench/results/lists.hpp"

namespace portbench::trend {
namespace {

using Names = std::vector<std::string>;
using imports::Field;

// The columns that are known by their whole names, in the order of preference.
constexpr auto time_names =
    "date timestamp datetime commit_date started *_date *_timestamp *_datetime *_at start_time "
    "time";
constexpr auto commit_names =
    "commit sha revision commit_sha commit_hash commit_id git_sha git_commit git_hash hash rev";
constexpr auto series_names =
    "name benchmark benchmark_name case test test_name kernel metric series";
constexpr auto host_names = "host hostname host_name node machine runner";
constexpr auto device_names = "device gpu gpu_id gpu_index device_id";
constexpr auto hardware_names = "cpu cpu_model gpu_model gpu_name hardware instance_type";
constexpr auto status_names =
    "status outcome exit_code exitcode exit_status return_code returncode rc";
/// These are a status only where they hold a word for success.
constexpr auto verdict_names =
    "*_status state conclusion result success passed ok valid correct verified verification";
constexpr auto error_names =
    "error errors error_occurred error_message failed crashed timed_out killed";
constexpr auto successes = "ok pass passed success successful succeeded completed done true yes";
constexpr auto parameter_names = "size n threads ranks procs batch batch_size size_* *_size param*";
/// They tell how a figure was measured, or how well.
constexpr auto method_names =
    "repetition* rep reps trial iteration iterations iteration_count iters threads ranks procs "
    "start start_time end end_time finished samples rounds run runs attempt *_id id pid index pr "
    "job pipeline *_number *_no error *_error *_error_9* stderr stddev *_stddev stddev_* stdev std "
    "*_std sd variance cv mad iqr";

class RoleFinder {
 public:
  RoleFinder(HistoryTable& table, const Options& options, Names& notes)
      : table_(table),
        options_(options),
        notes_(notes),
        rows_(table.columns.front().fields.size()) {}

  void find() {
    for (const std::string& name : options_.value_columns)
      table_.values.push_back(take_named(name, "--value-column"));
    for (const std::string& name : options_.name_columns)
      table_.keys.push_back(take_named(name, "--name-column"));
    find_occasions();
    table_.units = take("unit units time_unit");
    read_failures();
    table_.device = take(device_names);
    if (const auto model = find_column(table_.header, "", hardware_names);
        model && !holds_numbers(*model))
      table_.hardware = take(hardware_names);
    if (options_.name_columns.empty()) find_keys();
    if (table_.values.empty()) find_values();
  }

 private:
  std::size_t take_named(const std::string& name, const std::string& flag) {
    const auto found = find_column(table_.header, name);
    if (!found)
      throw base::UsageError(fmt::format("{}: there is no column '{}'; the columns are {}", flag,
                                         name, base::join(table_.header, ", ")));
    taken_.insert(*found);
    return *found;
  }

  std::optional<std::size_t> take(const char* names) {
    Names free = table_.header;
    for (const std::size_t c : taken_) free[c].clear();
    const auto found = find_column(free, "", names);
    if (found) taken_.insert(*found);
    return found;
  }

  void find_occasions() {
    table_.time = *find_column(table_.header, options_.time_column, time_names);
    table_.times = times_in(table_.time);
    taken_.insert(table_.time);
    table_.commit = options_.commit_column.empty()
                        ? take(commit_names)
                        : take_named(options_.commit_column, "--commit-column");
    table_.host = take(host_names);
    table_.branch = take("branch git_branch ref");
    for (std::size_t k = 0; k < rows_; ++k) {
      // Rows with one time keep their order, which is the reverse in a table that starts with the
      // newest.
      const std::size_t row = table_.times.front() > table_.times.back() ? rows_ - 1 - k : k;
      const std::string id = table_.text_at(table_.commit, row);
      if (const std::size_t mark = id.find("E+");
          mark != std::string::npos && id.find_first_not_of("0123456789.,") == mark)
        throw base::UsageError(
            fmt::format("line {}: a spreadsheet has turned a commit into the number {}; import "
                        "that column as text",
                        table_.columns[table_.time].fields[row].line, id));
      table_.order.push_back(row);
    }
  }

  std::vector<double> times_in(std::size_t time) {
    imports::Column column = table_.columns[time];
    if (base::contains(table_.values, time)) {
      notes_.emplace_back("No column gives the date, so the rows are taken as oldest first.");
      return results::mapped(column.fields,
                             [](const Field& field) -> double { return field.line; });
    }
    const std::optional<std::size_t> clock = find_column(table_.header, "time");
    if (clock && clock != time && imports::is_time_of_day(table_.columns[*clock])) {
      for (std::size_t row = 0; row < rows_; ++row)
        column.fields[row].text += " " + table_.text_at(clock, row);
      taken_.insert(*clock);
    }
    std::vector<double> times = imports::read_times(column);
    // A spreadsheet's dates count the days since 1900, and are the smallest numbers that can be
    // dates.
    const bool may_be_durations =
        options_.time_column.empty() && clock == time && std::ranges::max(times) < 30'000 &&
        (std::ranges::any_of(
             times, [](double value) { return value != std::floor(value); }) ||
         !(std::ranges::is_sorted(times) || std::ranges::is_sorted(times, std::greater())));
    if (may_be_durations)
      throw base::UsageError(
          fmt::format("the column '{0}' may hold durations or order the rows; say which with "
                      "--value-column {0} or --time-column {0}",
                      column.name));
    return times;
  }

  void read_failures() {
    table_.failures.resize(rows_);
    for (std::size_t c = 0; c < table_.columns.size(); ++c) {
      const std::string& name = table_.header[c];
      const std::vector<Field>& fields = table_.columns[c].fields;
      const auto is_among = [](const Names& words) {
        return [words](const Field& field) {
          return base::contains(words, base::lower_case(field.text));
        };
      };
      Names good = base::split(successes, ' ');
      if (is_one_of(name, base::split(status_names, ' ')))
        good.insert(good.end(), {"0", "0:0"});
      else if (is_one_of(name, {"success", "passed", "ok", "valid", "correct", "verified"}) &&
               std::ranges::all_of(fields, is_among({"0", "1", ""})))
        good = {"1"};
      else if (is_one_of(name, base::split(error_names, ' ')) && !holds_numbers(c))
        good = {"false", "no", "none", "-"};
      else if (!is_one_of(name, base::split(verdict_names, ' ')) ||
               std::ranges::none_of(fields, is_among(good)))
        continue;
      if (!taken_.insert(c).second) continue;
      const auto is_good = is_among(good);
      for (std::size_t row = 0; row < rows_; ++row) {
        if (!fields[row].text.empty() && !is_good(fields[row]))
          table_.failures[row] =
              fmt::format("its {} is {}", name, base::lower_case(fields[row].text));
      }
    }
  }

  /// How many rows differ in their run, place or key, or in this column.
  std::size_t distinct_rows(std::optional<std::size_t> c = {}) const {
    std::set<Names> distinct;
    for (std::size_t row = 0; row < rows_; ++row) {
      const std::string commit = table_.text_at(table_.commit, row);
      distinct.insert({commit.empty() ? table_.text_at(table_.time, row) : commit,
                       table_.text_at(table_.host, row), table_.text_at(table_.branch, row),
                       table_.text_at(table_.device, row), table_.key_of(row),
                       table_.text_at(c, row),
                       base::unit_named(table_.text_at(table_.units, row)).dimension});
    }
    return distinct.size();
  }

  bool is_free(std::size_t c) const {
    // A column without a name holds the row numbers that data frames write.
    return !taken_.contains(c) && !table_.header[c].empty() &&
           !is_one_of(table_.header[c], base::split(method_names, ' '));
  }

  /// A column of a few values that tells the rows of one run apart is a part of their names. If it
  /// holds numbers, they could also have been measured.
  void find_keys() {
    while (const auto name = take(series_names)) table_.keys.push_back(*name);
    std::size_t before = distinct_rows();
    for (const bool numeric : {false, true}) {
      for (std::size_t c = 0; c < table_.columns.size() && before < rows_; ++c) {
        const std::string& name = table_.header[c];
        const bool is_parameter =
            is_one_of(name, base::split(parameter_names, ' ')) && !taken_.contains(c);
        if (!(is_free(c) || is_parameter) || holds_numbers(c) != numeric ||
            (numeric && base::unit_in_name(name).better != base::Better::unknown))
          continue;
        std::set<std::string_view> texts;
        for (const Field& field : table_.columns[c].fields) texts.insert(field.text);
        const std::size_t after = distinct_rows(c);
        if (after == before || 2 * texts.size() > rows_) continue;
        if (numeric && !is_parameter) {
          if (!table_.values.empty() || !has_other_numbers(c)) continue;
          throw base::UsageError(
              fmt::format("the column '{}' may name the rows of a run, or hold a figure; say which "
                          "with --name-column or --value-column",
                          name));
        }
        table_.keys.push_back(c);
        taken_.insert(c);
        before = after;
      }
    }
  }

  bool has_other_numbers(std::size_t own) const {
    for (std::size_t c = 0; c < table_.columns.size(); ++c) {
      if (c != own && is_free(c) && holds_numbers(c)) return true;
    }
    return false;
  }

  /// NaN counts as a number here, since a series that always failed must not be left out.
  bool holds_numbers(std::size_t c) const {
    std::ptrdiff_t balance = 0;
    bool any = false;
    for (const Field& field : table_.columns[c].fields) {
      const bool is_number =
          (is_failure(field) && imports::is_blank(field)) ||
          imports::read_quantities({table_.header[c], {field}}, table_.separator).front().value;
      any = any || is_number;
      balance += is_number ? 1 : (imports::is_blank(field) || is_failure(field) ? 0 : -1);
    }
    return any &&
           (balance >= 0 || base::unit_in_name(table_.header[c]).better != base::Better::unknown);
  }

  /// `build` may number the runs, or be the time that a build takes.
  bool counts_builds(std::size_t c) const {
    const std::vector<double> numbers = results::mapped(table_.order, [&](std::size_t row) {
      return base::to_number(table_.text_at(c, row)).value_or(0.5);
    });
    return is_one_of(table_.header[c], {"build"}) && std::ranges::is_sorted(numbers) &&
           std::ranges::all_of(numbers, [](double each) { return each == std::floor(each); });
  }

  void find_values() {
    Names others;
    for (std::size_t c = 0; c < table_.columns.size(); ++c) {
      if (is_free(c) && holds_numbers(c) && !counts_builds(c))
        table_.values.push_back(c);
      else if (!taken_.contains(c) && !table_.header[c].empty())
        others.push_back(table_.header[c]);
    }
    if (table_.values.empty())
      throw base::UsageError(
          "it has no column of numbers that were measured; name one with --value-column");
    if (!others.empty())
      notes_.push_back(
          "These columns are left out, unless --value-column or --name-column names them: " +
          base::join(others, ", ") + ".");
  }

  HistoryTable& table_;
  const Options& options_;
  Names& notes_;
  std::size_t rows_;
  std::set<std::size_t> taken_;  ///< the columns that have a role
};

}  // namespace

bool is_one_of(const std::string& title, const Names& patterns) {
  return base::fits_any(patterns, base::join(base::words_in(title), "_"));
}

std::optional<std::size_t> find_column(const Names& header, const std::string& given,
                                       const char* usual) {
  for (const std::string& name :
       given.empty() ? base::split(usual, ' ') : Names{base::join(base::words_in(given), "_")}) {
    const auto found = std::ranges::find_if(header, [&](const std::string& title) {
      return !title.empty() && (title == given || (!name.empty() && is_one_of(title, {name})));
    });
    if (found != header.end()) return found - header.begin();
  }
  return std::nullopt;
}

bool is_failure(const Field& field) {
  static const Names words = base::split(
      "nan -nan inf fail failed failure error err crash crashed timeout killed oom dnf segfault",
      ' ');
  return base::contains(words, base::lower_case(field.text));
}

std::string HistoryTable::key_of(std::size_t row) const {
  return base::join(results::mapped(keys, [&](std::size_t c) { return text_at(c, row); }), "/");
}

HistoryTable read_roles(std::string_view text, const Options& options, Names& notes) {
  const auto is_time = [&](const Names& header) {
    return find_column(header, options.time_column, time_names).has_value();
  };
  std::optional<imports::Table> table = imports::read_table(
      text,
      [&](const Names& header) {
        return header.size() > 1 && !header.front().starts_with("# ") &&
               std::ranges::count(header, "") + 1 < std::ssize(header) && is_time(header);
      },
      [&](const std::string& first) { return !is_time({first}); });
  if (!table)
    throw base::UsageError(
        fmt::format("it is no result file, and no CSV with the column {}; name the one that orders "
                    "its rows with --time-column",
                    options.time_column.empty() ? "date or time" : options.time_column));
  HistoryTable found{std::move(*table)};
  RoleFinder(found, options, notes).find();
  return found;
}

}  // namespace portbench::trend
