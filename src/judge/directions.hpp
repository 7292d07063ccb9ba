#pragma once

#include <string>
#include <vector>

#include "portbench/base/errors.hpp"
#include "portbench/base/text.hpp"
#include "portbench/base/units.hpp"

namespace portbench::judge {

/// What the user says of figures whose units do not tell which way is better. The lists hold
/// patterns for their names.
struct Directions {
  std::vector<std::string> higher;
  std::vector<std::string> lower;
  std::vector<std::string> ignored;

  base::Better of(const std::string& name, base::Better otherwise) const {
    if (base::fits_any(higher, name)) return base::Better::higher;
    return base::fits_any(lower, name) ? base::Better::lower : otherwise;
  }
};

/// For a verdict that depends on the direction of the figure of this name.
inline base::UsageError direction_question(const std::string& name, const std::string& change,
                                           const std::string& for_all = "") {
  const std::string word = base::shell_word(name);
  return base::UsageError{
      change + ", and nothing says whether more is better. Say so with --higher " + word +
      " or --lower " + word + for_all + ", or leave it out with --ignore " + word};
}

}  // namespace portbench::judge
