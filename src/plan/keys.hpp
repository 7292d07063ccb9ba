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

  /// `timing` is shown by `run` and `gate`.
  enum class Use { any, timing, running, gate, validation };

  std::string_view name;
  Scope scope;
  std::string_view placeholder;
  std::string_view help;
  Use use = Use::any;  ///< decides which commands' help shows it

  bool is_shown_by(Use command) const {
    return use == Use::any || use == command || (use == Use::timing && command != Use::validation);
  }

  /// `--max-time` for `max_time`.
  std::string flag() const;
};

std::span<const Key> keys();

/// Null for a name that is no key.
const Key* find_key(std::string_view name);

}  // namespace portbench::plan
