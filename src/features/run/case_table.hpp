#pragma once

#include "portbench/judge/judgement.hpp"
#include "portbench/results/plateaus.hpp"

namespace portbench::run {

/// The machine, a table for each family with a row for each case, the warnings, a count of the
/// verdicts, and the findings. Most metrics are shown only if it is verbose.
render::Document case_table(const results::Result& result, bool is_verbose = false);

/// "12 passed, 1 wrong."
std::string verdict_counts(const results::Result& result);

/// What `--vs` found for this case: "1.22x (1.10 to 1.25)". Empty without `--vs`.
std::string versus_text(const results::CaseResult& result);

/// Its speed and its sizes: "1.23 ns (4.00 KiB to 32.0 KiB)".
std::string plateau_text(const results::Plateau& plateau);

/// An entry for each case. One that no check covers has this state.
judge::Judgement judgement_of(const results::Result& result,
                              judge::State unchecked = judge::State::passed);

}  // namespace portbench::run
