#include "portbench/portable/backend/host/copy.hpp"

#include "portbench/portable/backend/host/bulk.hpp"
#include "portbench/portable/backend/host/transpose.hpp"
#include "portbench/portable/detail/word_loops.hpp"

namespace portbench::detail {

void copy_region(const HostBackend& exec, const Region& to, const Region& from) {
  copy_words(exec, to, from, [&](const auto&... arguments) { transpose(exec, arguments...); });
}

void fill_region(const HostBackend& exec, const Region& to, const void* value) {
  fill_words(exec, to, value);
}

}  // namespace portbench::detail
