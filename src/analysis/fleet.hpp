#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "portbench/results/result.hpp"

namespace portbench::analysis {

/// One case on one device.
struct Reading {
  const results::Result* run;
  const machine::Machine* node;
  const results::CaseResult* result;

  const bench::Case& spec() const { return result->spec; }
  const std::string& host() const { return result->host; }
  /// Null for a CPU, or where the file does not describe it.
  const machine::Gpu* gpu() const;
  /// The same for all of a device's cases, and for no other device of its host.
  std::string device_key() const;
  /// "GPU 2", "rank 5" or "CPU".
  std::string device_name() const;
  std::string injected_fault() const;
};

using Unit = bench::Merit;

/// What one run does, in the unit of the case's figure of merit.
inline double work_of(const results::CaseResult& result) { return result.work(result.merit()); }

/// A device is an outlier if its rate differs from the median of the same model by more than this
/// fraction.
inline constexpr double outlier_share = 0.05;

/// The runs of any number of machines.
class Fleet {
 public:
  /// Leaves a run out, with a note, if it is here already. `file` names the host of a run that
  /// does not.
  void add(results::Result run, const std::string& file);

  const std::deque<results::Result>& runs() const { return runs_; }
  /// Without the skipped cases.
  const std::vector<Reading>& readings() const { return readings_; }
  const std::vector<std::string>& repeats() const { return repeats_; }
  const std::vector<std::string>& incomplete() const { return incomplete_; }

 private:
  std::deque<results::Result> runs_;
  std::vector<Reading> readings_;
  std::map<std::string, std::string> files_by_identity_;
  std::vector<std::string> repeats_;
  std::vector<std::string> incomplete_;
};

/// From files and folders, of any kind that `import_result` reads.
Fleet read_fleet(const std::vector<std::string>& paths);

}  // namespace portbench::analysis
