#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "portbench/results/result.hpp"

namespace portbench::trend {

/// Stands for a count of 0, so that a change to or from it has a ratio.
inline constexpr double zero_count = 0.5;

struct Point {
  double time = 0;  ///< only its order counts
  std::string commit;
  double value = 0;  ///< above 0
  double work = 1;   ///< the elements, where the machine chose how many; 0 if they are unknown
};

/// One case's times over many runs, or one column of a CSV.
struct Series {
  std::string id;
  bool is_seconds = false;
  bool higher_is_better = false;
  bool is_count = false;  ///< it may be 0, which its points hold as `zero_count`
  std::vector<Point> points;
  std::optional<double> last_failure;  ///< the time of a wrong or failed case, or of a value of 0
};

struct History {
  std::vector<Series> series;
  std::vector<std::string> notes;  ///< on what was left out
  std::string program;             ///< that wrote another tool's file
};

/// What the user says of a CSV whose header does not settle it. Columns go by their names.
struct HistoryColumns {
  std::string time;
  std::string commit;
  std::vector<std::string> names;   ///< together, they say which series a row belongs to
  std::vector<std::string> values;  ///< the only ones to read
  bool higher_is_better = false;    ///< for all of them
};

/// A table with a time and a commit in each row, and either a column for each series or a column
/// that names the row's series. Throws UsageError.
History parse_history(std::string_view text, const HistoryColumns& given = {});

/// From CSV files, results, verdicts of `gate`, and folders. Series of one name are joined.
History read_history(const std::vector<std::string>& paths, const HistoryColumns& given = {});

}  // namespace portbench::trend
