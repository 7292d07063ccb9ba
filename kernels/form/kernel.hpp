#pragma once

#include <concepts>
#include <memory>

#include "portbench/bench/catalog.hpp"
#include "portbench/bench/failures.hpp"
#include "portbench/kernels/backend/compiled.hpp"
#include "portbench/kernels/backend/target.hpp"

namespace portbench::kernels {

/// A kernel declares itself, and has a workload for each back end and element type. `integers`
/// says whether those include i32 and u8.
template <class K, class Exec>
concept Kernel = requires {
  { K::spec() } -> std::same_as<bench::KernelSpec>;
  { K::integers } -> std::convertible_to<bool>;
} && std::derived_from<typename K::template On<Exec, double>, bench::Workload>;

/// A kernel's line in the catalog.
template <class K, class Exec>
  requires Kernel<K, Exec>
void add(bench::Catalog& catalog) {
  const auto make = [](bench::Device& device, const bench::Case& wanted, std::uint64_t seed) {
    return with_type<K::integers>(
        element_type(wanted.type), [&]<class T>(T) -> std::unique_ptr<bench::Workload> {
          if constexpr (requires { typename K::template On<Exec, T>; }) {
            return std::make_unique<typename K::template On<Exec, T>>(
                static_cast<TargetOn<Exec>&>(device), wanted, seed);
          } else {
            throw base::RunError(wanted.kernel + " is not built for " + wanted.type);
          }
        });
  };
  for (const char* backend : backend_names(static_cast<const Exec*>(nullptr))) {
    catalog.add_kernel(K::spec(), backend, make);
  }
}

}  // namespace portbench::kernels
