#include <nlohmann/json.hpp>

#include "portbench/health/health.hpp"
#include "portbench/run/machine_summary.hpp"

namespace portbench::health {

render::Document health_table(const results::Result& result, const judge::Judgement& judgement) {
  render::Document document{.facts = run::result_facts(result),
                            .columns = {{"verdict"}, {"finding"}}};
  for (const judge::Entry& finding : judgement.entries) {
    if (result.nodes.size() <= 1 || finding.state != judge::State::passed)
      document.rows.push_back(
          {{{finding.label(), finding.tone()}, {finding.group + ": " + finding.text}}});
  }
  return judgement.heading(document);
}

void annotate(base::Json& header, const judge::Judgement& judgement) {
  base::Json& health = header["health"];
  health["verdict"] = judgement.signal != 0 ? "failed" : judgement.verdict();
  health["findings"] = base::Json::array();
  for (const judge::Entry& finding : judgement.entries) {
    const std::string state =
        finding.state == judge::State::no_evidence ? "not checked" : finding.label();
    health["findings"].push_back(
        {{"device", finding.group},
         {"topic", finding.name.substr(finding.group.size() + 1)},
         {"state", finding.state == judge::State::could_not_run ? "error" : state},
         {"text", finding.text}});
  }
}

}  // namespace portbench::health
