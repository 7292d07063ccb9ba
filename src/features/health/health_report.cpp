#include "portbench/health/health_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "portbench/render/junit.hpp"
#include "portbench/run/machine_summary.hpp"

namespace portbench::health {

using results::HealthFinding;

std::string health_verdict(const std::vector<HealthFinding>& findings) {
  const auto passed =
      std::ranges::count(findings, HealthFinding::State::passed, &HealthFinding::state);
  const auto open =
      std::ranges::count(findings, HealthFinding::State::not_checked, &HealthFinding::state);
  const auto failed = std::ssize(findings) - passed - open;
  if (failed > 0)
    return fmt::format("Not sound: {} failed, {} passed, {} not checked.", failed, passed, open);
  if (open > 0) return fmt::format("No fault found: {} passed, {} not checked.", passed, open);
  return fmt::format("Sound: all {} passed.", passed);
}

render::Document health_table(const results::Result& result) {
  constexpr std::array tones{render::Tone::good, render::Tone::faint, render::Tone::bad,
                             render::Tone::bad, render::Tone::bad};
  const std::vector<HealthFinding>& findings = result.health->findings;
  render::Document document{.facts = run::result_facts(result),
                            .heading = health_verdict(findings)};
  document.columns = {{"verdict"}, {"finding"}};
  for (const HealthFinding& finding : findings) {
    if (result.nodes.size() > 1 && finding.state == HealthFinding::State::passed) continue;
    const auto state = static_cast<std::size_t>(finding.state);
    document.rows.push_back({{{results::finding_state_names[state], tones[state]},
                              {finding.device + ": " + finding.text}}});
  }
  return document;
}

std::string health_junit(const results::Result& result) {
  using enum render::TestCase::State;
  constexpr std::array outcomes{passed, skipped, failure, error, failure};
  std::vector<render::TestCase> tests;
  for (const HealthFinding& finding : result.health->findings) {
    tests.push_back({finding.device, finding.device + " " + finding.topic, 0,
                     outcomes[static_cast<std::size_t>(finding.state)], finding.text});
  }
  return render::to_junit(tests);
}

}  // namespace portbench::health
