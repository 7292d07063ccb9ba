#pragma once

#include <map>
#include <string>
#include <vector>

#include "portbench/import/fleet.hpp"

// A fleet's readings, gathered for comparing machines.
namespace portbench::offers {

struct DeviceRate {
  const imports::Reading* reading;
  double rate;
};

/// One case on one platform.
struct Figure {
  const imports::Reading* example;
  bench::Merit unit;
  double rate = 0;  ///< the median over the devices
  double low = 0;   ///< with `high`: one device's interval, or the range of several
  double high = 0;
  std::vector<DeviceRate> devices;  ///< slowest first
  const imports::Reading* smallest =
      example;  ///< with `largest`, the runs with the least and the most work
  const imports::Reading* largest = example;
  const imports::Reading* unchecked = nullptr;  ///< a run whose answer portbench did not check

  const results::CaseResult& result() const { return *example->result; }
  const bench::Case& spec() const { return example->spec(); }
  /// More than `outlier_share` from the median, furthest first.
  std::vector<DeviceRate> outliers() const;
};

/// One back end of one machine, or of a fleet of like machines.
struct Platform {
  std::string machine;   ///< the label
  std::string hardware;  ///< the GPU's or the CPU's name
  std::string backend;
  std::string name;  ///< as much of those as tells it from the others
  std::size_t hosts = 0;
  std::map<std::string, Figure> figures;  ///< by their description

  const Figure* find(const std::string& description) const;
  /// Its plainest figure of that figure's kernel, or null.
  const Figure* nearest_to(const Figure& other) const;
  /// Its figures in sets that differ only in these axes, by the description of the rest.
  std::map<std::string, std::vector<const Figure*>> sets_along(unsigned axes) const;
};

/// Up to 8 labels are as many machines. More are a fleet, whose nodes count together where their
/// hardware is the same. GPUs come first.
std::vector<Platform> platforms_of(const imports::Fleet& fleet);

}  // namespace portbench::offers
