#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "portbench/base/statistics.hpp"
#include "portbench/base/text.hpp"
#include "portbench/health/health.hpp"
#include "portbench/offers/sections.hpp"
#include "portbench/run/findings.hpp"

namespace portbench::offers {
namespace {

using results::Status;

constexpr std::size_t most_leads = 12;
/// Closer than this is a tie.
constexpr double clear_lead = 1.02;

std::string margin_text(const Lead::Margin& margin, bool inverted) {
  return fmt::format("{} ({}×)", margin.description,
                     base::number_text(inverted ? 1 / margin.ratio : margin.ratio));
}

std::string title_of(const std::vector<const Platform*>& ranked, const Subject& subject) {
  if (ranked.empty()) return "No case has a time";
  const Platform& first = *ranked.front();
  const Lead lead =
      ranked.size() > 1 ? lead_of(first, *ranked[1], subject.headlines, subject.weights) : Lead{};
  if (lead.margins.empty()) {
    const auto own = std::ranges::find_if(
        subject.headlines, [&](const std::string& each) { return first.find(each) != nullptr; });
    const Figure& figure =
        own != subject.headlines.end() ? *first.find(*own) : first.figures.begin()->second;
    return fmt::format("{} reaches {} in {}", first.name,
                       results::rate_text(figure.rate, figure.unit),
                       results::describe(figure.result()));
  }
  if (lead.overall < clear_lead)
    return fmt::format("{} and {} are about as fast", first.name, ranked[1]->name);
  return fmt::format("{} is the fastest{}, at {}× the speed of {}", first.name,
                     subject.weights.empty() ? "" : " for this mix of kernels",
                     base::number_text(lead.overall), ranked[1]->name);
}

std::string margins_text(const Platform& first, const Platform& other, const Lead& lead) {
  if (lead.margins.empty())
    return fmt::format("{} and {} have no case that compares them.", other.name, first.name);
  std::string sentence = fmt::format("{} has {}× the speed of {}", first.name,
                                     base::number_text(lead.overall), other.name);
  if (lead.margins.size() == 1)
    return fmt::format("{} in {}.", sentence, lead.margins.front().description);
  sentence += fmt::format(" over {} kernels.", lead.margins.size());
  if (lead.margins.front().ratio > clear_lead)
    sentence +=
        fmt::format(" Its largest lead is in {}.", margin_text(lead.margins.front(), false));
  const auto losses = std::ranges::count_if(
      lead.margins, [](const Lead::Margin& margin) { return margin.ratio < 1 / clear_lead; });
  if (losses > 0)
    sentence +=
        fmt::format(" {} is faster in {} of the {} kernels; its largest lead is in {}.", other.name,
                    losses, lead.margins.size(), margin_text(lead.margins.back(), true));
  return sentence;
}

std::string lead_text(const Platform& first, const Platform& other, const Subject& subject) {
  const Lead lead = lead_of(first, other, subject.headlines, subject.weights);
  std::string sentences = margins_text(first, other, lead);
  if (!lead.unlike.empty())
    sentences +=
        " Left out, since they did not do the same work: " + base::join(lead.unlike, "; ") + ".";
  for (const Platform* platform : {&first, &other}) {
    const auto is_unchecked = [&](const Lead::Margin& margin) {
      return platform->find(margin.description)->unchecked != nullptr;
    };
    if (std::ranges::any_of(lead.margins, is_unchecked))
      sentences += fmt::format(" portbench did not check the figures of {}.", platform->name);
  }
  return sentences;
}

std::vector<std::string> slow_hosts(const Subject& subject) {
  std::map<std::string, std::pair<int, double>> counts;  // how often, and the worst
  for (const Platform& platform : subject.platforms) {
    for (const auto& [description, figure] : platform.figures) {
      for (const DeviceRate& device : figure.outliers()) {
        if (device.rate > figure.rate || platform.hosts < 3) continue;
        auto& [count, worst] = counts[device.reading->host()];
        ++count;
        worst = std::max(worst, 1 - device.rate / figure.rate);
      }
    }
  }
  std::vector<std::pair<std::string, std::pair<int, double>>> hosts(counts.begin(), counts.end());
  std::ranges::stable_sort(hosts, std::greater(), [](const auto& host) { return host.second; });
  std::vector<std::string> lines;
  lines.reserve(hosts.size());
  for (const auto& [host, count] : hosts)
    lines.push_back(fmt::format("{} is slow: up to {:.1f}% below the fleet's median, in {}.", host,
                                100 * count.second, base::counted(count.first, "reading")));
  return lines;
}

/// The run's fault comes first, since under `decline` each part of a burn-in has its own slowdown.
std::string fault_warning(const imports::Reading& reading) {
  const std::string& of_run = reading.run->run.injected_fault;
  return fmt::format("{} ran with the injected fault {}: its figures are not real results.",
                     reading.host(), of_run.empty() ? reading.injected_fault() : of_run);
}

Document status_of(const Subject& subject) {
  std::map<Status, std::size_t> counts;
  std::vector<std::string> failures;
  std::set<std::string> doubts;
  std::size_t throttled = 0;
  for (const imports::Reading& reading : subject.fleet.readings()) {
    const results::CaseResult& result = *reading.result;
    ++counts[result.status];
    throttled += result.has_warning("throttled") ? 1 : 0;
    if (result.has_failed())
      failures.push_back(fmt::format("{} on {} {}: {}: {}", result.spec.id, reading.host(),
                                     reading.device_name(), results::name_of(result.status),
                                     result.reason));
    if (!reading.injected_fault().empty()) doubts.insert(fault_warning(reading));
  }
  for (const judge::Entry& finding : health_of(subject.fleet).entries) {
    if (finding.state == judge::State::failed)
      failures.push_back(fmt::format("{}: {}.", finding.group, finding.text));
  }
  for (const std::string& file : subject.fleet.incomplete())
    doubts.insert(file + " holds an incomplete run.");
  for (const imports::Remark& file : subject.fleet.damaged()) failures.push_back(file.line());
  for (const imports::Remark& part : subject.fleet.unread())
    doubts.insert("Not read: " + part.line());
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts)
    parts.push_back(fmt::format("{} {}", count, results::name_of(status)));
  const std::vector<std::string> slow = slow_hosts(subject);

  const bool all_passed = counts.size() == 1 && counts.contains(Status::passed) && failures.empty();
  const std::string verdict =
      all_passed
          ? fmt::format("All {} cases passed their checks.", counts[Status::passed])
          : fmt::format("{}: {}.",
                        failures.empty() ? "No case failed" : "Not everything passed. The cases",
                        parts.empty() ? "there are none" : base::join(parts, ", "));
  const bool is_clean = failures.empty() && doubts.empty() && slow.empty();
  Document status{.introduction = verdict,
                  .tone = is_clean ? render::Tone::good : render::Tone::bad};
  if (throttled > 0)
    status.introduction +=
        fmt::format(" A GPU was throttled in {} of them; see the conditions.", throttled);
  for (const auto& lines :
       {base::at_most(20, {doubts.begin(), doubts.end()}), base::at_most(20, failures),
        base::at_most(10, slow), base::at_most(5, subject.fleet.repeats())})
    status.points.insert(status.points.end(), lines.begin(), lines.end());
  return status;
}

/// Each run's first finding, then each one's second, and so on. Only the first runs of a fleet
/// speak.
Document findings(const imports::Fleet& fleet) {
  std::vector<std::pair<std::size_t, std::string>> by_place;
  const std::size_t runs = std::min(fleet.runs().size(), run::most_findings);
  for (std::size_t n = 0; n < runs; ++n) {
    const results::Result& run = fleet.runs()[n];
    std::size_t place = 0;
    for (const std::string& finding : run::findings_of(run))
      by_place.emplace_back(place++, (runs > 1 ? run.machine.label + ": " : "") + finding);
  }
  std::ranges::stable_sort(by_place, {}, [](const auto& each) { return each.first; });
  std::vector<std::string> sentences;
  for (const auto& each : by_place) {
    if (sentences.size() < run::most_findings) sentences.push_back(each.second);
  }
  return {.points = sentences};
}

}  // namespace

Document answer(const Subject& subject) {
  const std::vector<const Platform*> ranked =
      ranking(subject.platforms, subject.headlines, subject.weights);
  std::vector<std::string> leads;
  for (std::size_t k = 1; k < ranked.size(); ++k)
    leads.push_back(lead_text(*ranked.front(), *ranked[k], subject));
  // Whoever reports on health checks alone asks whether the machines are sound.
  const bool is_of_health =
      !subject.fleet.runs().empty() &&
      std::ranges::all_of(subject.fleet.runs(),
                          [](const results::Result& run) { return run.health.has_value(); });
  const std::string title =
      is_of_health ? health_of(subject.fleet).heading() : title_of(ranked, subject);
  Document first = is_of_health ? Document{} : findings(subject.fleet);
  Document second = {.points = base::at_most(most_leads, leads)};
  // Whoever reports on several machines asks first how they compare.
  const auto is_elsewhere = [&](const Platform* each) {
    return each->machine != ranked.front()->machine;
  };
  if (std::ranges::any_of(ranked, is_elsewhere)) std::swap(first, second);
  return {.heading = title,
          .parts = {first, status_of(subject), second, headline_table(subject, ranked)}};
}

}  // namespace portbench::offers
