#include "portbench/kernels/conformance/expect.hpp"

#include <fmt/format.h>

#include "portbench/bench/failures.hpp"
#include "portbench/portable/error.hpp"

namespace portbench::kernels::conformance {

void expect(const char* what, bool holds) {
  if (!holds) throw bench::BrokenRule(fmt::format("not so: {}", what));
}

void expect_equal(const char* what, double actual, double expected) {
  if (actual != expected)
    throw bench::BrokenRule(fmt::format("{} is {}, expected {}", what, actual, expected));
}

void expect_values(const char* what, const Values& actual, const Values& expected) {
  if (actual.size() != expected.size()) {
    throw bench::BrokenRule(
        fmt::format("{} has {} values, expected {}", what, actual.size(), expected.size()));
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (actual[i] != expected[i])
      expect_equal(fmt::format("{} at index {}", what, i).c_str(), actual[i], expected[i]);
  }
}

void expect_refused(const char* what, detail::FunctionRef<void()> attempt) {
  try {
    attempt();
  } catch (const InvalidArgument&) {
    return;
  }
  throw bench::BrokenRule(fmt::format("{} was not refused", what));
}

}  // namespace portbench::kernels::conformance
