#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "portbench/results/result.hpp"

namespace portbench::results {

struct Point {
  double time = 0;  ///< only its order counts
  std::string commit;
  double value = 0;  ///< above 0
  double work = 1;   ///< the elements, where the machine chose how many
};

/// One case's times over many runs, or one column of a CSV.
struct Series {
  std::string id;
  bool is_seconds = false;
  bool higher_is_better = false;
  std::vector<Point> points;
  std::optional<double> last_failure;  ///< the time of a wrong or failed case, or of a value of 0
};

struct History {
  std::vector<Series> series;
  std::vector<std::string> notes;  ///< on what was left out
};

/// A table with a `time` column, a `commit` column and columns of numbers. Throws UsageError.
History parse_history(std::string_view text);

/// From CSV files, result files and folders of result files. Series of one name are joined.
History read_history(const std::vector<std::string>& paths);

}  // namespace portbench::results
