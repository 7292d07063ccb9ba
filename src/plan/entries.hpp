#pragma once

#include <map>
#include <string>
#include <vector>

#include "portbench/base/input_file.hpp"
#include "portbench/base/text.hpp"

namespace portbench::plan {

/// Something that a user typed, and where: "--size", or "a.json:3: sweeps[0].size".
struct Value {
  std::string text;
  std::string place;

  /// `read(text)`, with this value's place put before any complaint.
  template <class Read>
  auto read(const Read& read) const {
    return base::at_place(place, [&] { return read(text); });
  }
  std::string choose(std::string_view what, const std::vector<std::string>& choices) const {
    return base::at_place(place, [&] { return base::choose(what, text, choices); });
  }
};

inline constexpr std::string_view param_prefix = "param.";

/// Values by key. A kernel's own axis `bytes` has the key `param.bytes`.
using Entries = std::map<std::string, std::vector<Value>>;

/// One set of entries for each sweep, not yet checked. Keys that hold for the whole run stand in
/// every sweep.
using Sweeps = std::vector<Entries>;

/// Entries from flags as typed, by key: splits the lists and the `--param` assignments.
Entries entries_from_flags(const std::map<std::string, std::vector<std::string>>& flags);

/// `base` with the keys of `stronger` replaced. Extents replace rank and size, and the reverse.
Entries overridden(Entries base, const Entries& stronger);

/// The config's sweeps under the flags. With no config and no kernel, they are those of the
/// built-in config `usual`, or only the flags if that is empty.
Sweeps read_sweeps(const std::string& config, const Entries& flags, const std::string& usual);

/// Null if the key is absent.
const Value* single_value(const Entries& entries, const std::string& key);

template <class T>
void add_once(std::vector<T>& values, const T& value) {
  if (!base::contains(values, value)) values.push_back(value);
}

}  // namespace portbench::plan
