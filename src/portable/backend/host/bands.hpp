#pragma once

#include "portbench/portable/backend/host/host.hpp"
#include "portbench/portable/detail/walk.hpp"

namespace portbench::detail {

/// The transposition of a matrix whose rows and columns are both long, written past the cache.
/// False if the walk is no such matrix.
///
/// A thread follows a band of rows side by side, and writes what it gathers across them as whole
/// cache lines. Reading, shuffling and writing then overlap, which they do not in boxes.
bool stream_in_bands(const HostBackend& exec, const Walk& walk, std::size_t word_bytes, void* to,
                     const void* from);

}  // namespace portbench::detail
