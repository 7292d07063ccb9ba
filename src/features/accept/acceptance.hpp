#pragma once

#include <unordered_set>

#include "portbench/accept/specification.hpp"
#include "portbench/base/statistics.hpp"
#include "portbench/judge/judgement.hpp"

namespace portbench::accept {

struct DeviceVerdict {
  std::string host;
  std::string device;  ///< empty for what a host lacks
  std::optional<int> number;
  std::optional<double> rate;  ///< the worst, if it ran several times
  std::vector<double> runs;    ///< the rate of each
  std::vector<std::string> problems;
  std::optional<double> off_median;  ///< as a share, for an outlier

  bool passed() const { return problems.empty(); }
  std::string name() const { return device.empty() ? host : host + " " + device; }
};

/// One rule, on one of the cases that it selects.
struct RuleVerdict {
  std::string rule;
  std::string id;  ///< empty if it selects none
  Merit unit = Merit::bytes_per_second;
  std::string counter;  ///< if it is set, the rates are values of this counter
  bool by_best = false;
  std::optional<double> required;
  Merit required_unit = Merit::bytes_per_second;  ///< which a rule may give wrongly for its case
  std::optional<base::Summary> summary;
  std::vector<std::string> problems;  ///< of the fleet as a whole
  std::vector<DeviceVerdict> devices;

  bool passed() const {
    return problems.empty() && std::ranges::all_of(devices, &DeviceVerdict::passed);
  }
};

/// A wrong or failed case, whether a rule selects it or not, or a file that is damaged.
struct Failure {
  std::string id;  ///< empty for a file
  std::string host;
  std::string device;
  results::Status status = results::Status::error;
  std::string reason;
};

struct Acceptance {
  std::string name;
  std::vector<RuleVerdict> verdicts;
  std::vector<Failure> failures;
  std::vector<imports::Remark> unread;  ///< what may bear on the verdict, and is not in it
  std::vector<std::string> unselected;  ///< the ids of cases that no rule judges
  std::vector<std::string> notes;
  std::size_t hosts = 0;
  bool complete = true;
  std::vector<imports::Remark> unjudged;  ///< devices and figures for which the rules cannot speak
};

/// The bid: each device must reach its median there, less this share.
struct Reference {
  const Fleet& fleet;
  double within;
};

Acceptance accept(const Specification& specification, const Fleet& fleet,
                  const std::optional<Reference>& reference);

/// The readings that the rule selects, by their key, in the order of their first readings.
std::vector<Readings> cases_of(const Rule& rule, const Fleet& fleet);

/// The readings that some rule has selected.
using Judged = std::unordered_set<const Reading*>;

/// Adds all that the fleet holds and the rules' verdicts do not show, so that nothing is passed
/// over without a word. It also says what keeps a part of the reference from setting a limit.
void account_for_the_rest(const Specification& specification, const Fleet& fleet,
                          const std::optional<Reference>& reference, const Judged& judged,
                          Acceptance& acceptance);

/// Of a large fleet it lists only the devices that fail or stand out; the other formats have all.
render::Document acceptance_table(const Acceptance& acceptance);
base::Json acceptance_json(const Acceptance& acceptance);

judge::Judgement judgement_of(const Acceptance& acceptance, judge::Policy policy);

}  // namespace portbench::accept
