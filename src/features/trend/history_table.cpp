#include <fmt/format.h>

#include <cmath>

#include "portbench/import/columns.hpp"
#include "portbench/trend/column_roles.hpp"

// Turning the rows of a CSV into the points of a history.
namespace portbench::trend {
namespace {

/// The unit stands after the number, or else in the column's name, the column of units or the
/// row's name.
base::Unit unit_at(const HistoryTable& table, std::size_t c, std::size_t row,
                   const std::string& after, const base::Unit& of_column) {
  if (!after.empty()) return base::unit_named(after);
  if (!of_column.dimension.empty()) return of_column;
  const bool may_take_unit = table.values.size() == 1 ||
                             (table.units && is_one_of(table.header[*table.units], {"time_unit"})
                                  ? is_one_of(table.header[c], {"*time"})
                                  : of_column.better == base::Better::unknown);
  if (may_take_unit && !table.text_at(table.units, row).empty())
    return base::unit_named(table.text_at(table.units, row));
  if (table.keys.empty() || !is_one_of(table.header[c], {"value", "result"})) return of_column;
  const base::Unit named = base::unit_in_name(table.text_at(table.keys.back(), row));
  return !named.dimension.empty() || is_one_of(table.header[table.keys.back()], {"metric"})
             ? named
             : of_column;
}

std::vector<imports::Quantity> figures_in(const HistoryTable& table, imports::Column column) {
  for (imports::Field& field : column.fields) field.text = is_failure(field) ? "" : field.text;
  std::vector<imports::Quantity> figures = imports::read_quantities(column, table.separator);
  // Criterion gives the total of a sample's iterations.
  const auto count = column.name == "sample_measured_value"
                         ? find_column(table.header, "iteration_count")
                         : std::nullopt;
  for (std::size_t row = 0; count && row < figures.size(); ++row) {
    if (figures[row].value)
      *figures[row].value /= base::to_number(table.text_at(count, row)).value_or(NAN);
  }
  return figures;
}

/// Empty if the row ran well.
std::string failure_at(const HistoryTable& table, std::size_t c, std::size_t row,
                       const imports::Quantity& figure) {
  if (!table.failures[row].empty()) return table.failures[row];
  return figure.value >= 0 ? "" : "its value is " + table.text_at(c, row);
}

void add_points(const HistoryTable& table, std::size_t c, const std::vector<Occasion*>& occasions,
                History& history, std::vector<Series*>& added) {
  const imports::Column& column = table.columns[c];
  const std::vector<imports::Quantity> figures = figures_in(table, column);
  const base::Unit of_column = base::unit_in_name(column.name);
  std::map<std::string, base::Unit> units;  // the first, by the series' id
  for (const bool with_values : {true, false}) {
    for (const std::size_t row : table.order) {
      const imports::Field& field = column.fields[row];
      const bool has_failed = !table.failures[row].empty() || is_failure(field);
      if (figures[row].value.has_value() != with_values || !(with_values || has_failed)) continue;
      const std::string key = table.key_of(row);
      const std::string id =
          key.empty() ? column.name : key + (table.values.size() > 1 ? " " + column.name : "");
      base::Unit unit = unit_at(table, c, row, figures[row].unit, of_column);
      const base::Unit& known = units.try_emplace(id, unit).first->second;
      if (!(figures[row].value > 0) && unit.name.empty()) unit = known;
      if (unit.dimension != known.dimension && (!table.units || !figures[row].unit.empty()))
        throw base::UsageError(fmt::format("line {}: the column '{}' mixes the units '{}' and '{}'",
                                           field.line, column.name, known.name, unit.name));
      Series& series = history.series_like({.id = id,
                                            .device = table.text_at(table.device, row),
                                            .hardware = table.text_at(table.hardware, row),
                                            .unit = unit,
                                            .figure = column.name});
      series.unit = unit;
      if (series.points.empty() || series.points.back().when->source != occasions[row]->source)
        added.push_back(&series);
      series.points.push_back({occasions[row], figures[row].value.value_or(0) * unit.factor,
                               failure_at(table, c, row, figures[row])});
    }
  }
}

}  // namespace

void read_table(std::string_view text, const Options& options, std::size_t source,
                History& history) {
  const HistoryTable table = read_roles(text, options, history.notes);
  std::vector<Occasion*> occasions(table.order.size());
  for (const std::size_t row : table.order)
    occasions[row] = &history.occasions.emplace_back(
        Occasion{table.times[row], table.text_at(table.commit, row), table.text_at(table.time, row),
                 table.text_at(table.host, row), "", source, 0, table.text_at(table.branch, row)});
  std::vector<Series*> added;
  for (const std::size_t c : table.values) add_points(table, c, occasions, history, added);
  const auto is_meant = [&](const Series* each) {
    return each->unit.better == base::Better::unknown || each->unit.better == options.better;
  };
  const bool settles_all =
      options.better != base::Better::unknown && std::ranges::none_of(added, is_meant);
  for (Series* series : added) {
    base::Better& better = series->unit.better;
    if (settles_all || better == base::Better::unknown) better = options.better;
    better = options.directions.of(series->id, options.directions.of(series->figure, better));
  }
}

}  // namespace portbench::trend
