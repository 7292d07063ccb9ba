#include "portbench/kernels/form/kernel_declaration.hpp"

#include <algorithm>
#include <map>

#include "portbench/base/errors.hpp"
#include "portbench/base/text.hpp"
#include "portbench/kernels/form/declared_workload.hpp"

namespace portbench::kernels {
namespace {

/// A declaration, as the catalog's functions ask it about cases.
class DeclaredKernel {
 public:
  explicit DeclaredKernel(const KernelDeclaration& kernel) : kernel_(kernel) {
    require_plain_name("a kernel", kernel.name);
    require_plain_name("a family", kernel.family);
    for (const auto& [type, function] : {std::pair{"f32", &kernel.f32},
                                         {"f64", &kernel.f64},
                                         {"i32", &kernel.i32},
                                         {"u8", &kernel.u8},
                                         {"", &kernel.untyped}}) {
      if (function->declare) functions_[type] = *function;
    }
    if (functions_.empty()) refuse("it has no function; give one as .f64 = NAME<double>");
    if (kernel.untyped.declare && functions_.size() > 1)
      refuse("it has functions for types, and an untyped one too");
    for (const int rank : kernel.ranks) {
      if (rank < std::ssize(kernel.last_extents) || rank > max_rank)
        refuse("its ranks must lie between the number of its last_extents and 7");
    }
    for (const std::string& layout : kernel.layouts) {
      if (!base::contains(bench::layout_names, layout))
        refuse("'" + layout + "' is no layout; they are left, right and stride");
    }
  }

  const std::vector<std::string>& backends() const { return functions_.begin()->second.backends; }

  /// Without its functions.
  bench::KernelSpec spec() const {
    bench::KernelSpec spec{.name = kernel_.name,
                           .family = kernel_.family,
                           .summary = kernel_.summary,
                           .ranks = kernel_.ranks,
                           .fixed_extents = kernel_.last_extents,
                           .auto_elements = kernel_.auto_size,
                           .merit = kernel_.merit,
                           .headline = kernel_.headline,
                           .probe = kernel_.probe};
    if (!kernel_.ranks.empty()) spec.layouts = kernel_.layouts;
    for (const auto& entry : functions_) {
      if (!entry.first.empty()) spec.types.push_back(entry.first);
      learn(entry.first, spec);
    }
    return spec;
  }

  bench::Traffic traffic(const bench::Case& wanted) const {
    CaseDeclaration declaration(wanted);
    if (has_shape_and_type_of(wanted)) declare(declaration);
    bench::Traffic traffic = declaration.traffic();
    traffic.host_only = kernel_.times_host;
    if (declaration.arrays.empty()) {  // it is skipped, and still needs a size that makes sense
      traffic.footprint_bytes =
          bench::checked_product(wanted.elements(), bench::element_bytes(wanted.type));
    }
    return traffic;
  }

  /// `known` is what `spec` gave. It lacks the implementations that others add, such as a peer's.
  std::string obstacle(const bench::Case& wanted, const bench::KernelSpec& known) const {
    if (wanted.special_values && !kernel_.special_values)
      return kernel_.name + " takes no special values";
    CaseDeclaration declaration(wanted);
    declare(declaration);
    for (const bench::Parameter& param : declaration.params) {
      if (std::ranges::count(known.params, param.name, &bench::Parameter::name) == 0)
        refuse("only some cases declare the parameter " + param.name + "; declare it for all");
    }
    if (std::ranges::count(known.impls, wanted.impl, &bench::Implementation::name) > 0 &&
        std::ranges::count(declaration.impls, wanted.impl, &CaseDeclaration::Impl::name) == 0)
      declaration.skip(kernel_.name + " has no " + wanted.impl + " implementation for this case");
    return declaration.obstacle;
  }

  void declare(CaseDeclaration& declaration) const {
    functions_.at(declaration.wanted.type).declare(declaration);
  }

 private:
  [[noreturn]] void refuse(const std::string& mistake) const {
    throw base::UsageError("the kernel " + kernel_.name + ": " + mistake);
  }

  bool has_shape_and_type_of(const bench::Case& wanted) const {
    const std::vector<Index>& last = kernel_.last_extents;
    return functions_.contains(wanted.type) &&
           (!wanted.rank || base::contains(kernel_.ranks, *wanted.rank)) &&
           std::equal(last.rbegin(), last.rend(), wanted.extents.rbegin());
  }

  /// A case with the default parameters, whose free extents are all `extent`.
  bench::Case example(const std::string& type, Index extent) const {
    bench::Case wanted{.kernel = kernel_.name, .backend = backends().front(), .type = type};
    if (kernel_.ranks.empty()) return wanted;
    wanted.layout = kernel_.layouts.empty() ? "" : kernel_.layouts.front();
    wanted.rank = kernel_.ranks.front();
    wanted.extents.assign(*wanted.rank - kernel_.last_extents.size(), extent);
    wanted.extents.insert(wanted.extents.end(), kernel_.last_extents.begin(),
                          kernel_.last_extents.end());
    return wanted;
  }

  /// Adds the parameters and implementations of this type's function. One that returns early from a
  /// case that it skips is asked about other sizes.
  void learn(const std::string& type, bench::KernelSpec& spec) const {
    for (const Index extent : {64, 4096, 1000}) {
      const bench::Case wanted = example(type, extent);
      CaseDeclaration declaration(wanted);
      declare(declaration);
      if (declaration.impls.empty() && !declaration.obstacle.empty()) continue;
      require_whole(declaration);
      for (const bench::Parameter& param : declaration.params) {
        if (std::ranges::count(spec.params, param.name, &bench::Parameter::name) == 0)
          spec.params.push_back(param);
      }
      for (const CaseDeclaration::Impl& impl : declaration.impls) {
        if (std::ranges::count(spec.impls, impl.name, &bench::Implementation::name) == 0)
          spec.impls.push_back({.name = impl.name, .role = impl.role});
      }
      spec.takes_traits = declaration.takes_traits;
      return;
    }
    refuse("it skips each case before it names an implementation; call skip without returning");
  }

  void require_whole(const CaseDeclaration& declaration) const {
    const std::string& type = declaration.wanted.type;
    if (declaration.arrays.empty()) refuse("it declares no array; call input, output or in_place");
    if (declaration.impls.empty())
      refuse("it has no implementation; call loop, implement or set_up");
    const auto has_the_type = [&](const CaseDeclaration::Operand& operand) {
      return size_of(operand.form.type) == size_of(element_type(type)) &&
             unit_roundoff(operand.form.type) == unit_roundoff(element_type(type));
    };
    if (!type.empty() && std::ranges::none_of(declaration.arrays, has_the_type))
      refuse("its ." + type + " function declares no array of that type");
    if (kernel_.merit == bench::Merit::flops_per_second && !declaration.work.flops)
      refuse("its figure of merit is flops, so it must state them with work({.flops = ...})");
  }

  KernelDeclaration kernel_;
  std::map<std::string, KernelFunction> functions_;  // by type
};

/// Joins what another compiler's pass over the kernel declared. An implementation that only one of
/// the two has runs only on that one's back ends.
void merge_spec(bench::KernelSpec& known, const std::vector<std::string>& known_backends,
                const bench::KernelSpec& added, const std::vector<std::string>& added_backends) {
  const auto has = [](const bench::KernelSpec& spec, const bench::Implementation& impl) {
    return std::ranges::count(spec.impls, impl.name, &bench::Implementation::name) > 0;
  };
  for (bench::Implementation& impl : known.impls) {
    if (!has(added, impl)) impl.backends = known_backends;
  }
  for (const bench::Implementation& impl : added.impls) {
    if (!has(known, impl)) known.impls.push_back({impl.name, added_backends, impl.role});
  }
  for (const bench::Parameter& param : added.params) {
    if (std::ranges::count(known.params, param.name, &bench::Parameter::name) == 0)
      known.params.push_back(param);
  }
  const auto by_backend = [&](const auto& of_added, const auto& of_known) {
    return [added_backends, of_added, of_known](const bench::Case& wanted) {
      return base::contains(added_backends, wanted.backend) ? of_added(wanted) : of_known(wanted);
    };
  };
  known.traffic = by_backend(added.traffic, known.traffic);
  known.obstacle = by_backend(added.obstacle, known.obstacle);
}

}  // namespace

void add(bench::Catalog& catalog, const KernelDeclaration& kernel) {
  const auto declared = std::make_shared<const DeclaredKernel>(kernel);
  bench::KernelSpec spec = declared->spec();
  spec.traffic = [declared](const bench::Case& wanted) { return declared->traffic(wanted); };
  spec.obstacle = [declared, known = spec](const bench::Case& wanted) {
    return declared->obstacle(wanted, known);
  };
  if (catalog.has_own_kernel(kernel.name, declared->backends().front()))
    throw base::UsageError("two kernels are named " + kernel.name);

  if (bench::KernelSpec* const known = catalog.own_kernel(kernel.name)) {
    std::vector<std::string> known_backends;
    for (const bench::BackendSpec& backend : catalog.backends()) {
      if (catalog.has_own_kernel(kernel.name, backend.name)) known_backends.push_back(backend.name);
    }
    merge_spec(*known, known_backends, spec, declared->backends());
  }
  for (const std::string& backend : declared->backends()) {
    catalog.add_kernel(
        spec, backend,
        [declared](bench::Device& device, const bench::Case& wanted, std::uint64_t seed) {
          auto workload =
              std::make_unique<DeclaredWorkload>(static_cast<Target&>(device), wanted, seed);
          declared->declare(workload->declaration());
          return workload;
        });
  }
}

}  // namespace portbench::kernels
