#include "portbench/bench/catalog.hpp"

#include <algorithm>
#include <utility>

#include "portbench/bench/errors.hpp"
#include "portbench/bench/text.hpp"

namespace portbench::bench {
namespace {

template <class Spec>
const Spec& find_named(const std::vector<Spec>& specs, const std::string& name) {
  const auto found = std::ranges::find(specs, name, &Spec::name);
  if (found == specs.end()) throw RunError("this build has no '" + name + "'");
  return *found;
}

}  // namespace

bool Implementation::runs_on(const std::string& backend) const {
  return backends.empty() || std::ranges::find(backends, backend) != backends.end();
}

std::vector<std::string> Parameter::words() const {
  std::vector<std::string> words = choices;
  if (highest > 0)
    std::erase_if(words, [](const auto& choice) { return to_number(choice).has_value(); });
  return words;
}

void Catalog::add_backend(BackendSpec backend) { backends_.push_back(std::move(backend)); }

void Catalog::add_kernel(KernelSpec kernel, const std::string& backend, Factory factory) {
  factories_[{kernel.name, backend}] = std::move(factory);
  if (std::ranges::find(kernels_, kernel.name, &KernelSpec::name) == kernels_.end()) {
    kernels_.push_back(std::move(kernel));
  }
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
    throw RunError("this build has no " + wanted.kernel + " for " + wanted.backend);
  }
  return found->second(device, wanted, seed);
}

}  // namespace portbench::bench
