#pragma once

#include <string>
#include <vector>

#include "portbench/gate/bisection.hpp"
#include "portbench/render/document.hpp"

namespace portbench::gate {

/// All that `bisect` has found.
struct BisectionReport {
  enum class Status { no_slowdown, named, unsettled };

  Status status = Status::unsettled;
  std::vector<std::string> commits;  ///< from the good end to the bad one
  std::string culprit_subject;
  /// Without a slowdown between the ends, its `finding` is their worst case.
  Bisection bisection;
  std::vector<std::string> notes;
};

render::Document bisection_table(const BisectionReport& report);
std::string bisection_json(const BisectionReport& report);
std::string bisection_junit(const BisectionReport& report);

}  // namespace portbench::gate
