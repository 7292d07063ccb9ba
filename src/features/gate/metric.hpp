#pragma once

#include <memory>
#include <optional>
#include <string>

namespace portbench::gate {

/// A figure that a command prints, as `--metric` finds it.
class Metric {
 public:
  struct Reading {
    std::optional<std::string> figure;  ///< the first group of the last match
    std::string rest;                   ///< the output without the lines that hold a match
  };

  /// Takes ECMAScript's syntax. Throws UsageError for a pattern that is none, or has no group.
  explicit Metric(const std::string& pattern);

  Reading read(const std::string& output) const;

 private:
  struct Pattern;
  std::shared_ptr<const Pattern> pattern_;
};

}  // namespace portbench::gate
