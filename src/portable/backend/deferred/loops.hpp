#pragma once

#include "portbench/portable/backend/deferred/deferred.hpp"
#include "portbench/portable/backend/host/bulk.hpp"

// Each loop of `Deferred` is the serial one, for later.
namespace portbench::detail {

template <class... Arguments>
void for_each(const Deferred& exec, const Arguments&... arguments) {
  exec.defer([=](const Serial& serial) { detail::for_each(serial, arguments...); });
}

template <class... Arguments>
void for_stencil(const Deferred& exec, const Arguments&... arguments) {
  exec.defer([=](const Serial& serial) { detail::for_stencil(serial, arguments...); });
}

template <class... Arguments>
void for_each_team(const Deferred& exec, const Arguments&... arguments) {
  exec.defer([=](const Serial& serial) { detail::for_each_team(serial, arguments...); });
}

template <class... Arguments>
void reduce(const Deferred& exec, const Arguments&... arguments) {
  exec.defer([=](const Serial& serial) { detail::reduce(serial, arguments...); });
}

template <bool Atomic, class... Arguments>
void transform_elements(const Deferred& exec, const Arguments&... arguments) {
  exec.defer([=](const Serial& serial) { transform_elements<Atomic>(serial, arguments...); });
}

template <bool Atomic, class... Arguments>
void sum_elements(const Deferred& exec, const Arguments&... arguments) {
  exec.defer([=](const Serial& serial) { sum_elements<Atomic>(serial, arguments...); });
}

template <class... Arguments>
bool transform_dense(const Deferred& /*exec*/, const Arguments&... /*arguments*/) {
  return false;
}

template <class... Arguments>
bool sum_dense(const Deferred& /*exec*/, const Arguments&... /*arguments*/) {
  return false;
}

}  // namespace portbench::detail
