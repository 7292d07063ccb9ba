#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace portbench::gate {

/// A user's regular expression, in ECMAScript's syntax.
class Pattern {
 public:
  /// The whole match, and then its groups. All lie in the text that was searched.
  using Match = std::vector<std::string_view>;

  /// `flag` names it in messages. Throws UsageError for one that is none, or has too few groups.
  Pattern(const std::string& flag, const std::string& expression, std::size_t groups);

  /// Calls `check` many times a second, which may end the search by throwing.
  std::vector<Match> matches(std::string_view text, const std::function<void()>& check) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace portbench::gate
