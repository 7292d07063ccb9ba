#pragma once

#include <span>
#include <string>
#include <string_view>

namespace portbench::plan {

/// A flag, and the config key of the same name.
struct Key {
  enum class Scope {
    axis,   ///< a list; the cases are the product of all lists
    sweep,  ///< one value, which may differ between sweeps
    run,    ///< one value for the whole run
  };

  enum class Use { any, timing, validation };

  std::string_view name;
  Scope scope;
  std::string_view placeholder;
  std::string_view help;
  Use use = Use::any;  ///< decides which commands' help shows it

  /// `--max-time` for `max_time`.
  std::string flag() const;
};

std::span<const Key> keys();

/// Null for a name that is no key.
const Key* find_key(std::string_view name);

}  // namespace portbench::plan
