#include "portbench/plan/keys.hpp"

#include <algorithm>
#include <array>

namespace portbench::plan {
namespace {

using enum Key::Scope;
using enum Key::Use;

constexpr auto all_keys = std::to_array<Key>({
    {"backend", axis, "LIST",
     "serial, openmp, cuda; of those available, all (the default), parallel or gpu"},
    {"kernel", axis, "LIST", "Kernels or families, or all; see 'list --kernels'"},
    {"impl", axis, "LIST",
     "Implementations, or all; see 'list --kernels' (default: the kernel's first)"},
    {"type", axis, "LIST", "f32, f64 (the default); for some kernels i32, u8"},
    {"layout", axis, "LIST", "left, right (the default), stride, mixed"},
    {"rank", axis, "LIST", "0 to 7"},
    {"traits", axis, "LIST",
     "none, unmanaged, random_access, atomic, restrict, aligned; join with +"},
    {"size", axis, "LIST", "1e6, 2^20, 64MiB, 75%, 1KiB:1GiB:x4, or auto (the default)"},
    {"extents", axis, "LIST", "Such as 2x3x4, in place of --rank and --size"},
    {"threads", axis, "LIST",
     "OpenMP thread counts, or sweep: 1, 2, 4 and so on (default: all usable cores)"},
    {"device", axis, "LIST", "GPU numbers, or all (default: 0)"},
    {"param", axis, "NAME=LIST", "A kernel's own axis; may be repeated"},
    {"offset", axis, "LIST",
     "Start arrays this many elements past alignment; 1:0 gives each its own"},
    {"values", axis, "LIST", "plain, or special: zeros, subnormals, infinities and NaN",
     validation},
    {"check", axis, "LIST", "Named checks, or all; see 'list --kernels'", validation},
    {"cache", axis, "LIST", "warm (the default), or cold: evict the cache before each timed run",
     timing},
    {"samples", sweep, "N", "Take exactly N samples a process (default: until the median is tight)",
     timing},
    {"max_time", sweep, "SECONDS", "Stop sampling a case after this long (default: 1)", timing},
    {"timeout", sweep, "SECONDS", "Give a case up after this long (default: 300 past --max-time)"},
    {"processes", sweep, "N", "Measure each case in N fresh processes (default: 1)", timing},
    {"memory_per_core", sweep, "BYTES", "Keep auto sizes on the CPU within this much a usable core",
     timing},
    {"energy", sweep, "SECONDS", "On a GPU, measure each case's power over this long; at least 1",
     running},
    {"seed", run, "N", "Seed of the input data (default: 1)"},
    {"peak", run, "RATE", "The CPU's memory peak, such as 204.8GB/s", running},
    {"label", run, "TEXT", "A name for this machine (default: the host name)"},
    {"commit", run, "ID", "The revision of the code that is measured, for trend", timing},
    {"inject_fault", run, "FAULT",
     "element, nan, tail, noop, overrun, overlap, transient, crash, hang or slow=FACTOR"},
    {"threshold", run, "PERCENT", "The least slowdown that fails (default: 5%)", gate},
    {"budget", run, "SECONDS", "Start no more rounds after this long (default: 3 for each case)",
     gate},
    {"out", run, "FILE", "The result file (default for run: a new name in results/)"},
    {"format", run, "NAME", ""},
});

}  // namespace

std::string Key::flag() const {
  std::string text = "--" + std::string(name);
  std::ranges::replace(text, '_', '-');
  return text;
}

std::span<const Key> keys() { return all_keys; }

const Key* find_key(std::string_view name) {
  const auto* const found = std::ranges::find(all_keys, name, &Key::name);
  return found == all_keys.end() ? nullptr : found;
}

}  // namespace portbench::plan
