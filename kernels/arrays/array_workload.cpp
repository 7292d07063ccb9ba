#include "portbench/kernels/arrays/array_workload.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace portbench::kernels {
namespace {

using Kind = bench::Fault::Kind;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// The last element for `tail`; else one that the seed picks.
Index victim_position(const Array& array, Kind fault) {
  const Index elements = array.geometry().elements();
  const auto drawn = static_cast<Index>(array.key() % static_cast<std::uint64_t>(elements));
  return array.geometry().position_of(fault == Kind::tail ? elements - 1 : drawn);
}

/// A few dozen roundings away for reals, which only a tight tolerance notices. Where the check
/// allows more than that, it is four times what is allowed.
double slightly_off(const Array& array, double value, const AllowedError& allowed) {
  const double roundoff = unit_roundoff(array.type());
  const double least = roundoff > 0 && value != 0 ? 64 * roundoff * std::abs(value) : 1;
  const double error =
      std::max({least, 4 * allowed.relative * std::abs(value), 4 * allowed.absolute});
  return value + std::copysign(error, value);
}

bench::Run spoil_output(Array& output, const bench::Run& run, Kind fault, AllowedError allowed) {
  return [&output, run, fault, allowed] {
    run();
    if (fault == Kind::tail) {
      // A kernel may leave its last elements alone, as a stencil does its boundary.
      if (const auto last = output.last_changed()) output.set(*last, output.filled_at(*last));
      return;
    }
    const Index position = victim_position(output, fault);
    output.set(position, fault == Kind::nan ? not_a_number
                                            : slightly_off(output, output.get(position), allowed));
  };
}

/// The reduction reads one term wrongly, and the input is whole again afterwards.
bench::Run spoil_input(Array& input, const bench::Run& run, Kind fault) {
  return [&input, run, fault, position = victim_position(input, fault)] {
    const double value = input.get(position);
    const double spoilt = fault == Kind::nan ? not_a_number : value + 1;
    input.set(position, fault == Kind::tail ? 0 : spoilt);
    run();
    input.set(position, value);
  };
}

}  // namespace

ArrayWorkload::ArrayWorkload(Target& target, bench::Case wanted, std::uint64_t seed)
    : target_(target), wanted_(std::move(wanted)), seed_(seed) {}

ArrayForm ArrayWorkload::form() const {
  return {element_type(wanted_.type), wanted_.extents, wanted_.layout};
}

Array& ArrayWorkload::add_array(const std::string& name, Role role, ArrayForm form, Target* where) {
  const std::size_t ordinal = operands_.size();
  const std::vector<int>& offsets = wanted_.offsets;
  if (role != Role::scalar && !offsets.empty()) form.offset = offsets[ordinal % offsets.size()];
  if (form.layout == "mixed") {
    const bool is_first_input =
        role == Role::input && std::ranges::count(operands_, role, &Operand::role) == 0;
    form.layout = is_first_input ? "left" : "right";
  }
  operands_.push_back({Array(where != nullptr ? *where : target_, name, std::move(form), seed_,
                             static_cast<int>(ordinal)),
                       role});
  Array& array = operands_.back().array;
  if (wanted_.special_values) array.set_input(Pattern::special(array.type(), array.key(), false));
  return array;
}

std::vector<const Array*> ArrayWorkload::arrays() const {
  std::vector<const Array*> all;
  all.reserve(operands_.size());
  for (const Operand& operand : operands_) all.push_back(&operand.array);
  return all;
}

void ArrayWorkload::reset() {
  for (auto& [array, role] : operands_) {
    if (role == Role::input || role == Role::updated) {
      array.fill_input();
    } else {
      array.fill_poison();
    }
  }
}

void ArrayWorkload::reset_scalars() {
  for (auto& [array, role] : operands_) {
    if (role == Role::scalar) array.fill_poison();
  }
}

bench::Outcome ArrayWorkload::verify_untouched() const {
  bench::Outcome outcome;
  for (const auto& [array, role] : operands_) {
    if (role == Role::input) outcome.require(array.verify_unchanged());
    if (role == Role::scalar) outcome.require(array.verify_guards());
  }
  return outcome;
}

bench::Outcome ArrayWorkload::check_exact(const bench::Run& run, const Array& output,
                                          const Reference& reference) {
  reset();
  run();
  bench::Outcome outcome = output.verify(reference, 0);
  outcome.require(verify_untouched());
  return outcome;
}

bench::Run ArrayWorkload::spoil(const bench::Run& run, Kind fault) {
  const auto written = std::ranges::find_if(operands_, [](const Operand& operand) {
    return operand.role == Role::output || operand.role == Role::updated;
  });
  Array& victim = (written != operands_.end() ? *written : operands_.front()).array;
  if (fault == Kind::overrun) {
    return [&victim, run] {
      run();
      victim.set(victim.geometry().span(), 1);
    };
  }
  if (victim.geometry().elements() == 0) return run;
  return written != operands_.end() ? spoil_output(victim, run, fault, allowed_error_)
                                    : spoil_input(victim, run, fault);
}

}  // namespace portbench::kernels
