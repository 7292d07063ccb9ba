#include <utility>

#include "portbench/base/errors.hpp"
#include "portbench/base/text.hpp"
#include "portbench/import/readers/nvbandwidth.hpp"

namespace portbench::imports {

/// What comes before the first test.
bool NvbandwidthLog::take_fact(const LogLine& line) {
  NvbandwidthRun& run = runs_.back();
  const std::string host = std::exchange(lone_word_, {});
  const std::optional<double> device = line.number_after("device");
  const int number = device >= 0 && device < 1e6 ? static_cast<int>(*device) : -1;
  if (line.starts({"driver", "version:"}, 1)) {
    run.driver = line.words[2];
  } else if (line.starts({"cuda", "runtime", "version:"}, 1)) {
    const std::optional<double> version = line.number_after("version:");
    run.cuda = version > 1000 ? cuda_version_text(*version) : line.words[3];
  } else if (line.starts({"device"}, 2) && number >= 0) {
    if (run.devices.empty()) run.host = host;
    run.add_device("", number, line.text_after(":"));
  } else if (line.starts({"process"}, 5) && number >= 0) {
    const std::string rest = line.text_after("(");
    run.add_device(rest.substr(0, rest.find(')')), number,
                   line.text_after(" device " + line.words[4]));
  } else if (line.words.size() == 1 && base::words_in(line.text, "-_.") == line.words) {
    lone_word_ = line.text;
  } else {
    return false;
  }
  return true;
}

bool NvbandwidthLog::take_matrix_line(const LogLine& line) {
  is_in_matrix_ = is_in_matrix_ && small_count(line.words.front());
  if (!is_in_matrix_) return false;
  NvbandwidthRun::Matrix& matrix = runs_.back().tests.back().matrices.back();
  if (matrix.columns == 0) {
    matrix.columns = line.words.size();
    return true;
  }
  std::vector<std::string>& row =
      matrix.rows.emplace_back(line.words.begin() + 1, line.words.end());
  if (!line.is_ended && !row.empty() && row.back() != "n/a" && decimals_of(row.back()) < 2)
    row.pop_back();
  return true;
}

bool NvbandwidthLog::take(const LogLine& line) {
  const bool starts_test =
      line.words.size() == 2 && line.words[0] == "running" && line.words[1].ends_with('.') &&
      line.holds("_") && (line.holds("_to_") || line.holds("device_") || line.holds("multinode_"));
  const bool starts_run = line.starts({"nvbandwidth", "version:"});
  if (starts_run || (starts_test && runs_.empty())) runs_.emplace_back();
  if (runs_.size() > max_imported_cases) throw base::UsageError("it holds too many runs; split it");
  if (runs_.empty()) return false;
  if (take_matrix_line(line) || starts_run) return true;

  std::vector<NvbandwidthRun::Test>& tests = runs_.back().tests;
  const bool starts_matrix = (line.holds("(column)") || line.holds("all gpus")) &&
                             (line.text.ends_with("(GB/s)") || line.text.ends_with("(ns)"));
  if (starts_test) {
    tests.push_back({line.words[1].substr(0, line.words[1].size() - 1)});
  } else if (line.starts({"waiving"}, 1)) {
    tests.push_back({base::words_in(line.words[1] + " test", "_").front(), Status::skipped,
                     "nvbandwidth waived it"});
  } else if (tests.empty()) {
    return take_fact(line);
  } else if (starts_matrix || line.starts({"bisect", "benchmarking,"})) {
    tests.back().matrices.push_back({line.text});
    is_in_matrix_ = true;
  } else if (line.holds("when checking the pattern")) {
    tests.back().status = Status::wrong;
    tests.back().reason = excerpt(line.text);
  } else {
    return line.starts({"sum"}) || line.starts({"waived:"});
  }
  return true;
}

bool NvbandwidthLog::finish(const Origin& origin) {
  for (NvbandwidthRun& run : runs_) {
    if (run.host.empty()) run.host = origin.host;
    run.add_cases(gathering_);
  }
  return !runs_.empty();
}

}  // namespace portbench::imports
