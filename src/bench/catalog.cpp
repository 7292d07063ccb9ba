#include "portbench/bench/catalog.hpp"

#include <algorithm>
#include <utility>

#include "portbench/base/errors.hpp"
#include "portbench/base/text.hpp"

namespace portbench::bench {
namespace {

template <class Spec>
const Spec& find_named(const std::vector<Spec>& specs, const std::string& name) {
  const auto found = std::ranges::find(specs, name, &Spec::name);
  if (found == specs.end()) throw base::RunError("this build has no '" + name + "'");
  return *found;
}

}  // namespace

bool Implementation::runs_on(const std::string& backend) const {
  return backends.empty() || std::ranges::find(backends, backend) != backends.end();
}

std::vector<std::string> Parameter::words() const {
  std::vector<std::string> words = choices;
  if (highest > 0)
    std::erase_if(words, [](const std::string& choice) {
      return choice.find_first_not_of("0123456789") == std::string::npos;
    });
  return words;
}

bool is_order_of_digits(std::string text) {
  std::ranges::sort(text);
  return !text.empty() && std::string_view("0123456").starts_with(text);
}

const Implementation* KernelSpec::default_impl(const std::string& backend) const {
  const auto found = std::ranges::find_if(
      impls, [&](const Implementation& impl) { return impl.runs_on(backend); });
  return found == impls.end() ? nullptr : &*found;
}

Description describe(const KernelSpec& kernel, const Case& wanted, const Traffic& traffic) {
  Description about{.family = kernel.family,
                    .headline = kernel.headline,
                    .merit = kernel.merit.value_or(usual_merit(traffic.bytes, traffic.items)),
                    .times_host = traffic.host_only || !wanted.device,
                    .footprint_bytes = traffic.touched_bytes.value_or(
                        std::min(traffic.bytes, traffic.footprint_bytes)),
                    .array_bytes = traffic.array_bytes.value_or(
                        checked_product(wanted.elements(), element_bytes(wanted.type))),
                    .flops = traffic.flops,
                    .probe = kernel.probe};
  about.array_bytes = std::min(about.array_bytes, about.footprint_bytes);
  const auto impl = std::ranges::find(kernel.impls, wanted.impl, &Implementation::name);
  if (impl != kernel.impls.end()) {
    about.role = impl->role;
    about.is_default_impl = &*impl == kernel.default_impl(wanted.backend);
  }
  return about;
}

void Catalog::add_backend(BackendSpec backend) { backends_.push_back(std::move(backend)); }

void Catalog::add_kernel(KernelSpec kernel, const std::string& backend, Factory factory) {
  if (builtin_.erase(kernel.name) > 0) {
    const auto is_replaced = [&](const auto& entry) { return entry.first.first == kernel.name; };
    std::erase_if(factories_, is_replaced);
    std::erase_if(binders_, is_replaced);
    std::erase_if(kernels_, [&](const KernelSpec& old) { return old.name == kernel.name; });
  }
  factories_[{kernel.name, backend}] = std::move(factory);
  if (std::ranges::find(kernels_, kernel.name, &KernelSpec::name) == kernels_.end()) {
    kernels_.push_back(std::move(kernel));
  }
}

void Catalog::mark_builtin() {
  for (const KernelSpec& kernel : kernels_) builtin_.insert(kernel.name);
  has_builtin_kernels_ = true;
}

bool Catalog::has_own_kernel(const std::string& name, const std::string& backend) const {
  return !builtin_.contains(name) && factories_.contains({name, backend});
}

KernelSpec* Catalog::own_kernel(const std::string& name) {
  const auto found = std::ranges::find(kernels_, name, &KernelSpec::name);
  return found == kernels_.end() || builtin_.contains(name) ? nullptr : &*found;
}

KernelSpec& Catalog::add_implementation(const std::string& kernel, Implementation impl,
                                        Binder binder) {
  if (binder) binders_[{kernel, impl.name}] = std::move(binder);
  KernelSpec& spec = kernels_[&find_named(kernels_, kernel) - kernels_.data()];
  spec.impls.push_back(std::move(impl));
  return spec;
}

Run Catalog::bind(Workload& workload, const Device& device, const Case& wanted) const {
  const auto binder = binders_.find({wanted.kernel, wanted.impl});
  return binder == binders_.end() ? workload.bind(wanted.impl)
                                  : binder->second(workload, device, wanted);
}

const BackendSpec& Catalog::backend(const std::string& name) const {
  return find_named(backends_, name);
}

const KernelSpec& Catalog::kernel(const std::string& name) const {
  return find_named(kernels_, name);
}

std::unique_ptr<Workload> Catalog::make(Device& device, const Case& wanted,
                                        std::uint64_t seed) const {
  const auto found = factories_.find({wanted.kernel, wanted.backend});
  if (found == factories_.end()) {
    throw base::RunError("this build has no " + wanted.kernel + " for " + wanted.backend);
  }
  return found->second(device, wanted, seed);
}

}  // namespace portbench::bench
