#include "portbench/kernels/form/declared_workload.hpp"

#include <algorithm>
#include <cmath>

#include "portbench/bench/failures.hpp"
#include "portbench/kernels/checks/reference.hpp"

namespace portbench::kernels {
namespace {

using Declared = CaseDeclaration::Operand;

AllowedError allowed_error_of(const Declared& operand) {
  const CaseDeclaration::Tolerance& tolerance = operand.tolerance;
  // From here on the bound would pass any value, and real errors grow far more slowly.
  const double most_roundings =
      0.1 / (unit_roundoff(operand.form.type) + unit_roundoff(ElementType::f64));
  const double roundings =
      std::min({static_cast<double>(tolerance.roundings), most_roundings, 1e9});
  return {std::max(tolerance.relative,
                   rounding_tolerance(operand.form.type, static_cast<int>(roundings))),
          tolerance.absolute};
}

/// Of an array whose elements have no reference, only the gaps and guard bands can be checked.
bench::Outcome verify_written(Declared& operand) {
  if (!operand.reference) {
    const Reference anything = reference_by_index([](Index) { return 0.0; });
    return {.mismatch = operand.array->verify(anything, HUGE_VAL, HUGE_VAL).mismatch};
  }
  if (operand.before_check) operand.before_check();
  const AllowedError allowed = allowed_error_of(operand);
  return operand.array->verify(operand.reference, allowed.relative, allowed.absolute);
}

bench::Outcome verify_predicate(const CaseDeclaration::Predicate& predicate) {
  const double value = predicate.value();
  if (value <= predicate.limit) return {.checked = 1};
  return {.checked = 1, .mismatch = {{predicate.what, std::nullopt, predicate.limit, value}}};
}

}  // namespace

DeclaredWorkload::DeclaredWorkload(Target& target, const bench::Case& wanted, std::uint64_t seed)
    : ArrayWorkload(target, wanted, seed),
      backend_(target),
      declaration_(this->wanted(), seed, this) {}

Array& DeclaredWorkload::allocate(const CaseDeclaration::Operand& operand) {
  using Memory = CaseDeclaration::Memory;
  // In the order of CaseDeclaration::Use.
  constexpr std::array roles{Role::input, Role::output, Role::updated, Role::scalar};
  return add_array(operand.name, roles[static_cast<std::size_t>(operand.use)], operand.form,
                   operand.memory == Memory::backend
                       ? nullptr
                       : &backend_.host_side(operand.memory == Memory::pinned));
}

bench::Run DeclaredWorkload::bind(const std::string& impl) {
  const auto found = std::ranges::find(declaration_.impls, impl, &CaseDeclaration::Impl::name);
  if (found == declaration_.impls.end())
    throw bench::Unavailable(wanted().kernel + " has no " + impl + " implementation for this case");
  return found->set_up(backend_);
}

bench::Outcome DeclaredWorkload::check(const std::string& /*impl*/, const bench::Run& run) {
  reset();
  checking_ = true;
  run();
  checking_ = false;

  bench::Outcome outcome{.unchecked = declaration_.unchecked()};
  const auto include = [&](const bench::Outcome& part) {
    outcome.checked += part.checked;
    outcome.max_error = std::max(outcome.max_error, part.max_error);
    outcome.tolerance = std::max(outcome.tolerance, part.tolerance);
    outcome.require(part);
  };
  for (Declared& operand : declaration_.arrays) {
    if (operand.is_read_back) operand.after = operand.array->read_all();
  }
  for (Declared& operand : declaration_.arrays) {
    if (operand.is_written()) include(verify_written(operand));
  }
  for (const auto& predicate : declaration_.predicates) include(verify_predicate(predicate));
  outcome.require(verify_untouched());
  return outcome;
}

bench::Run DeclaredWorkload::spoil(const bench::Run& run, bench::Fault::Kind fault) {
  const auto victim = std::ranges::find_if(declaration_.arrays, &Declared::is_written);
  // What a predicate lets pass is unknown, so there the wrong element is twice the right one.
  if (victim != declaration_.arrays.end())
    allowed_error_ = victim->reference ? allowed_error_of(*victim) : AllowedError{.relative = 0.25};
  return ArrayWorkload::spoil(run, fault);
}

}  // namespace portbench::kernels
