#pragma once

#include "portbench/import/table.hpp"
#include "portbench/trend/history.hpp"

namespace portbench::trend {

/// A CSV, with the role of each column that has one.
struct HistoryTable : imports::Table {
  std::size_t time = 0;
  std::optional<std::size_t> commit, host, branch, units, device, hardware;
  std::vector<std::size_t> keys;  ///< together, they name a row's series
  std::vector<std::size_t> values;
  std::vector<double> times;          ///< of each row
  std::vector<std::string> failures;  ///< of each row, empty if it has none
  std::vector<std::size_t> order;     ///< of the rows, as they were written

  std::string text_at(std::optional<std::size_t> c, std::size_t row) const {
    return c ? columns[*c].fields[row].text : "";
  }
  std::string key_of(std::size_t row) const;
};

/// A column has a role only where its name or its unit settles that. Throws UsageError.
HistoryTable read_roles(std::string_view text, const Options& options,
                        std::vector<std::string>& notes);

bool is_one_of(const std::string& title, const std::vector<std::string>& patterns);
/// The column that the user named, or else the first of the usual ones.
std::optional<std::size_t> find_column(const std::vector<std::string>& header,
                                       const std::string& given, const char* usual = "");
/// Whether it holds a word such as NaN or timeout in place of a figure.
bool is_failure(const imports::Field& field);

}  // namespace portbench::trend
