#pragma once

#include <string>
#include <vector>

#include "portbench/accept/specification.hpp"

namespace portbench::accept {

struct Contract {
  Specification specification;
  std::vector<std::string> notes;  ///< on limits that are looser than was asked
};

/// A rule for each case of the bid, or for those of these kernels: its rate less `within`, its
/// samples, and its devices. The first rule for each device has the device's facts too. Throws
/// UsageError for a bid that no specification could pass.
Contract contract_from(const imports::Fleet& bid, double within,
                       const std::vector<std::string>& kernels);

}  // namespace portbench::accept
