#pragma once

#include "portbench/gate/harness.hpp"

namespace portbench::gate {

/// What a gate measures, and by which rules.
struct Lineup {
  std::vector<Program> programs;
  std::vector<Rule> rules;
  double threshold = base::default_threshold;
  std::function<Harness(const Program&)> harness_for;
  std::vector<Program> earlier_programs;  ///< that the base gates
};

/// The cases of all programs on two sides, each with its threshold. A side with a build runs the
/// programs in its tree, and any other is one program. With `only`, programs that cannot have the
/// case of that id are left out. Throws UsageError for a program that both sides would share.
Field field_of(const Lineup& lineup, const Contestants& sides, const Waiting& waiting,
               const std::string& only = "");

/// Of the rules that match a case, the one with the longest pattern counts.
void apply_rules(const std::vector<Rule>& rules, Contest::Entry& entry);

/// A note for each rule that matches none of the cases that ran.
std::vector<std::string> idle_rules(const std::vector<Rule>& rules, const Contests& contests,
                                    const std::vector<compare::Finding>& left_out);

/// The line of portbench.json that would accept this slowdown.
std::string accepting_rule(const compare::Finding& finding, const Contests& contests);

}  // namespace portbench::gate
