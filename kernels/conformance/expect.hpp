#pragma once

#include <vector>

#include "portbench/portable/detail/function_ref.hpp"

// Each of these throws bench::BrokenRule, with `what` and both values, unless it is satisfied.
namespace portbench::kernels::conformance {

using Values = std::vector<double>;

void expect(const char* what, bool holds);
void expect_equal(const char* what, double actual, double expected);
void expect_values(const char* what, const Values& actual, const Values& expected);

/// `attempt` must throw InvalidArgument.
void expect_refused(const char* what, detail::FunctionRef<void()> attempt);

}  // namespace portbench::kernels::conformance
