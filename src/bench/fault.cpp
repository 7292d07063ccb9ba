#include "portbench/bench/fault.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "portbench/base/errors.hpp"
#include "portbench/base/text.hpp"

namespace portbench::bench {
namespace {

// In the order of Fault::Kind.
const std::vector<std::string> kind_names{"none", "element", "nan",      "tail",
                                          "noop", "overrun", "overlap",  "crash",
                                          "hang", "slow",    "transient"};

}  // namespace

Fault Fault::parse(std::string_view text) {
  if (text.empty()) return {};
  const std::vector<std::string> parts = base::split(text, '=');
  const std::string name = base::choose("fault", parts[0], kind_names);
  Fault fault{static_cast<Kind>(std::ranges::find(kind_names, name) - kind_names.begin())};
  if (fault.kind != Kind::slow) {
    if (parts.size() > 1)
      throw base::UsageError(fmt::format("the fault '{}' takes no value", name));
    return fault;
  }
  fault.factor = parts.size() == 2 ? base::to_number(parts[1]).value_or(0) : 0;
  if (fault.factor < 1 || fault.factor > 1e6) {
    throw base::UsageError(fmt::format("'{}' needs a factor from 1 to 1e6, as in slow=1.1", text));
  }
  return fault;
}

std::string Fault::text() const {
  if (kind == Kind::none) return {};
  const std::string& name = kind_names[static_cast<std::size_t>(kind)];
  return kind == Kind::slow ? fmt::format("{}={}", name, factor) : name;
}

}  // namespace portbench::bench
