#include "portbench/kernels/form/case_declaration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "portbench/base/errors.hpp"
#include "portbench/base/text.hpp"
#include "portbench/kernels/checks/reference.hpp"
#include "portbench/kernels/form/array_spec.hpp"
#include "portbench/kernels/form/declared_workload.hpp"

namespace portbench::kernels {
namespace {

template <class Named>
bool has_one_named(const Named& all, const std::string& name) {
  return std::ranges::any_of(all, [&](const auto& each) { return each.name == name; });
}

/// A case that has the array's type and shape.
bench::Case case_like(const ArrayForm& form) {
  return {.layout = form.layout,
          .rank = static_cast<int>(form.extents.size()),
          .extents = form.extents};
}

}  // namespace

void require_plain_name(const std::string& what, const std::string& name) {
  const bool is_plain =
      !name.empty() &&
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") == name.npos;
  if (!is_plain || name == "all") {
    throw base::UsageError(fmt::format(
        "'{}' cannot name {}; use lower-case letters, digits and _, and not the word 'all'", name,
        what));
  }
}

Index CaseDeclaration::Operand::elements() const { return case_like(form).elements(); }

double CaseDeclaration::Operand::before(Index index) const {
  return use == Use::input || use == Use::in_place ? array->input_at(index)
                                                   : array->pattern()(index);
}

Index CaseDeclaration::Operand::logical_index(std::span<const Index> indices) const {
  if (array == nullptr) {
    throw base::UsageError(
        name + " has no values yet; read it inside the function that expect or fill takes");
  }
  const std::vector<Index>& extents = form.extents;
  if (indices.size() == 1 && indices[0] >= 0 && indices[0] < array->geometry().elements())
    return indices[0];
  bool is_inside = indices.size() >= extents.size();
  Index logical = 0;
  for (std::size_t d = 0; d < indices.size() && is_inside; ++d) {
    const Index extent = d < extents.size() ? extents[d] : 1;
    is_inside = indices[d] >= 0 && indices[d] < extent;
    if (is_inside) logical = logical * extent + indices[d];
  }
  if (is_inside) return logical;
  throw base::RunError(fmt::format("the check reads {}({}), but its extents are {}", name,
                                   fmt::join(indices, ", "), fmt::join(extents, "x")));
}

void CaseDeclaration::refuse(const std::string& mistake) const {
  throw base::UsageError(fmt::format("the kernel {}: {}", wanted.kernel, mistake));
}

CaseDeclaration::Operand& CaseDeclaration::add_array(const std::string& name, Use use,
                                                     ElementType type, std::vector<Index> extents,
                                                     std::optional<Layout> layout, Memory memory) {
  if (has_one_named(arrays, name)) refuse("two arrays are named '" + name + "'");
  if (extents.size() > max_rank) refuse(name + " has more than 7 extents");
  auto bytes = static_cast<Index>(size_of(type));
  for (Index& extent : extents) {
    if (extent < 0) skip(fmt::format("{} would have an extent of {}", name, extent));
    extent = std::max<Index>(extent, 0);
    bytes = bench::checked_product(bytes, std::max<Index>(extent, 1));
  }
  ArrayForm form{type, std::move(extents), wanted.layout.empty() ? "right" : wanted.layout};
  if (layout) form.layout = bench::layout_names[static_cast<std::size_t>(*layout)];
  // While a case is only described, each view points into the unmapped start of the address space.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  void* const nowhere = reinterpret_cast<void*>((arrays.size() + 1) * alignment_bytes);
  Operand& operand = arrays.emplace_back(Operand{name, use, std::move(form), memory, nowhere});
  if (workload_ != nullptr) {
    operand.array = &workload_->allocate(operand);
    operand.data = operand.array->data<std::byte>();
  }
  return operand;
}

CaseDeclaration::Operand& CaseDeclaration::array_at(const void* data, const Shape<>& shape,
                                                    const char* call) {
  const auto found = std::ranges::find(arrays, data, &Operand::data);
  if (found == arrays.end() || found->form.shape() != shape)
    refuse(std::string(call) + " takes a whole array, as input, output or in_place returned it");
  return *found;
}

std::string CaseDeclaration::add_parameter(bench::Parameter parameter) {
  require_plain_name("a parameter of " + wanted.kernel, parameter.name);
  if (has_one_named(params, parameter.name))
    refuse("the parameter " + parameter.name + " is declared twice");
  if (parameter.defaults.empty()) refuse("the parameter " + parameter.name + " has no values");
  for (const std::string& word : parameter.words())
    require_plain_name("a value of " + parameter.name, word);
  const auto given = wanted.params.find(parameter.name);
  params.push_back(std::move(parameter));
  return given != wanted.params.end() ? given->second : params.back().defaults.front();
}

Index CaseDeclaration::add_count(const Count& count) {
  std::vector<Index> validated = count.validated;
  if (validated.empty() && count.lowest != count.usual) validated.push_back(count.lowest);
  if (!base::contains(validated, count.usual)) validated.push_back(count.usual);
  bench::Parameter parameter{.name = count.name,
                             .summary = count.summary,
                             .defaults = {std::to_string(count.usual)},
                             .highest = count.highest,
                             .lowest = count.lowest};
  for (const Index value : validated) {
    if (value < std::max<Index>(count.lowest, 0) || value > count.highest || count.highest < 1)
      refuse(fmt::format("{}={} is negative or outside {} to {}", count.name, value, count.lowest,
                         count.highest));
    parameter.choices.push_back(std::to_string(value));
  }
  return std::stoll(add_parameter(std::move(parameter)));
}

void CaseDeclaration::add_impl(Impl impl) {
  require_plain_name("an implementation of " + wanted.kernel, impl.name);
  if (has_one_named(impls, impl.name)) refuse("two implementations are named " + impl.name);
  impls.push_back(std::move(impl));
}

void CaseDeclaration::add_reference(Operand& operand, const Tolerance& tolerance,
                                    Reference reference) {
  if (!operand.is_written())
    refuse(operand.name + " is no output, so nothing can be expected of it");
  if (operand.reference) refuse("expect is called twice for " + operand.name);
  const auto is_below = [](double value, double limit) { return value >= 0 && value < limit; };
  if (tolerance.roundings < 0 || !is_below(tolerance.relative, 0.25) ||
      !is_below(tolerance.absolute, HUGE_VAL))
    refuse("a tolerance of " + operand.name + " is negative, infinite, or 25% or more");
  operand.tolerance = tolerance;
  operand.reference = std::move(reference);
}

void CaseDeclaration::add_loop_reference(Operand& operand, const Tolerance& tolerance,
                                         std::function<void(std::span<double>)> loop) {
  const auto right = std::make_shared<std::vector<double>>();
  add_reference(operand, tolerance, reference_by_index([right](Index i) { return (*right)[i]; }));
  host_bytes = bench::checked_sum(host_bytes, bench::checked_product(operand.elements(), 8));
  operand.before_check = [&operand, right, loop = std::move(loop)] {
    right->resize(operand.elements());
    for (Index i = 0; i < std::ssize(*right); ++i) (*right)[i] = operand.before(i);
    loop(*right);
  };
}

void CaseDeclaration::skip(const std::string& reason) {
  if (obstacle.empty()) obstacle = reason;
}

void CaseDeclaration::require_arity(const Operand& operand, int arity,
                                    const std::string& function) const {
  const auto rank = std::ssize(operand.form.extents);
  if (arity >= 0 && arity != rank) {
    refuse(
        fmt::format("{} takes {} {}, but {} has rank {}{}", function, arity,
                    arity == 1 ? "index" : "indices", operand.name, rank,
                    operand.form.extents == wanted.extents ? ", which .ranks in add() sets" : ""));
  }
}

const bool& CaseDeclaration::is_checking() const {
  static const bool never = false;
  return workload_ != nullptr ? workload_->is_checking() : never;
}

bench::Traffic CaseDeclaration::traffic() const {
  using bench::checked_product;
  using bench::checked_sum;
  if (std::min({work.bytes.value_or(0), work.flops.value_or(0), work.items.value_or(0),
                work.footprint_bytes.value_or(0), work.allocated_bytes}) < 0 &&
      obstacle.empty())
    refuse(fmt::format("its work is negative at extents {}; skip that case",
                       fmt::join(wanted.extents, "x")));
  bench::Traffic traffic{.items = work.items.value_or(wanted.elements()),
                         .footprint_bytes = work.allocated_bytes,
                         .host_footprint_bytes = host_bytes,
                         .touched_bytes = 0,
                         .array_bytes = 0,
                         .flops = work.flops};
  for (const Operand& operand : arrays) {
    const auto width = static_cast<Index>(size_of(operand.form.type));
    const Index bytes = checked_product(operand.elements(), width);
    const Index spanned = checked_product(array_span(case_like(operand.form)), width);
    const int passes = operand.use == Use::scratch ? 0 : (operand.use == Use::in_place ? 2 : 1);
    const bool is_apart = operand.memory != Memory::backend;
    Index& allocated = is_apart ? traffic.host_footprint_bytes : traffic.footprint_bytes;
    allocated = checked_sum(allocated, checked_sum(spanned, 2 * Array::guard_bytes));
    traffic.bytes = checked_sum(traffic.bytes, checked_product(bytes, passes));
    traffic.touched_bytes = checked_sum(*traffic.touched_bytes, spanned);
    traffic.array_bytes = std::max(*traffic.array_bytes, bytes);
    traffic.crosses_bus = traffic.crosses_bus || is_apart;
  }
  if (work.bytes) traffic.bytes = *work.bytes;
  if (work.footprint_bytes) traffic.touched_bytes = work.footprint_bytes;
  return traffic;
}

std::string CaseDeclaration::unchecked() const {
  std::vector<std::string> names;
  for (const Operand& operand : arrays) {
    const bool is_covered = operand.reference || (operand.is_read_back && !predicates.empty());
    if (operand.is_written() && !is_covered) names.push_back(operand.name);
  }
  if (!names.empty()) return "no check covers " + base::join(names, " or ");
  const bool has_check = !predicates.empty() || std::ranges::any_of(arrays, &Operand::is_written);
  return has_check ? "" : "the kernel has no output to check";
}

}  // namespace portbench::kernels
