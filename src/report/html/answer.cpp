#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "portbench/analysis/acceptance.hpp"
#include "portbench/bench/text.hpp"
#include "portbench/report/html/sections.hpp"

namespace portbench::report::html {
namespace {

using analysis::Figure;
using analysis::Lead;
using analysis::Platform;
using results::Status;

constexpr std::size_t most_rows = 60;
constexpr std::size_t most_columns = 12;
/// Closer than this is a tie.
constexpr double clear_lead = 1.02;

std::string margin_text(const Lead::Margin& margin, bool inverted) {
  return fmt::format("{} ({}×)", margin.description,
                     number_text(inverted ? 1 / margin.ratio : margin.ratio));
}

std::string title_of(const std::vector<const Platform*>& ranked, const Subject& subject) {
  if (ranked.empty()) return "No case has a time";
  const Platform& first = *ranked.front();
  const Lead lead =
      ranked.size() > 1 ? analysis::lead_of(first, *ranked[1], subject.headlines) : Lead{};
  if (lead.margins.empty()) {
    const auto own = std::ranges::find_if(
        subject.headlines, [&](const std::string& each) { return first.find(each) != nullptr; });
    const Figure& figure =
        own != subject.headlines.end() ? *first.find(*own) : first.figures.begin()->second;
    return fmt::format("{} reaches {} in {}", first.name,
                       analysis::rate_text(figure.rate, figure.unit),
                       analysis::describe(figure.result()));
  }
  if (lead.overall < clear_lead)
    return fmt::format("{} and {} are about as fast", first.name, ranked[1]->name);
  return fmt::format("{} is the fastest, at {}× the speed of {}", first.name,
                     number_text(lead.overall), ranked[1]->name);
}

std::string lead_text(const Platform& first, const Platform& other, const Subject& subject) {
  const Lead lead = analysis::lead_of(first, other, subject.headlines);
  if (lead.margins.empty())
    return fmt::format("{} and {} have no case that compares them.", other.name, first.name);
  std::string sentence =
      fmt::format("{} has {}× the speed of {}", first.name, number_text(lead.overall), other.name);
  if (lead.margins.size() == 1)
    return fmt::format("{} in {}.", sentence, lead.margins.front().description);
  sentence += fmt::format(" over {} kernels.", lead.margins.size());
  if (lead.margins.front().ratio > clear_lead)
    sentence += fmt::format(" It leads most in {}.", margin_text(lead.margins.front(), false));
  const auto losses = std::ranges::count_if(
      lead.margins, [](const Lead::Margin& margin) { return margin.ratio < 1 / clear_lead; });
  if (losses > 0)
    sentence += fmt::format(" {} is faster in {}, most in {}.", other.name, losses,
                            margin_text(lead.margins.back(), true));
  return sentence;
}

std::vector<std::string> slow_hosts(const Subject& subject) {
  std::map<std::string, std::pair<int, double>> counts;  // how often, and the worst
  for (const Platform& platform : subject.platforms) {
    for (const auto& [description, figure] : platform.figures) {
      for (const analysis::DeviceRate& device : figure.outliers()) {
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
    lines.push_back(
        fmt::format("{} is slow: up to {:.1f}% below the fleet's median, in {} reading{}.", host,
                    100 * count.second, count.first, count.first == 1 ? "" : "s"));
  return lines;
}

Html status_of(const Subject& subject) {
  std::map<Status, std::size_t> counts;
  std::vector<std::string> failures;
  std::set<std::string> doubts;
  std::size_t throttled = 0;
  for (const analysis::Reading& reading : subject.fleet.readings()) {
    const results::CaseResult& result = *reading.result;
    ++counts[result.status];
    throttled += result.has_warning("throttled") ? 1 : 0;
    if (result.status == Status::wrong || result.status == Status::error)
      failures.push_back(fmt::format("{} on {} {}: {}: {}", result.spec.id, reading.host(),
                                     reading.device_name(), results::name_of(result.status),
                                     result.reason));
    if (!reading.injected_fault().empty())
      doubts.insert(
          fmt::format("{} ran with the injected fault {}: its figures are no real results.",
                      reading.host(), reading.injected_fault()));
  }
  for (const std::string& file : subject.fleet.incomplete())
    doubts.insert(file + " holds an incomplete run.");
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts)
    parts.push_back(fmt::format("{} {}", count, results::name_of(status)));
  const std::vector<std::string> slow = slow_hosts(subject);

  const bool all_passed = counts.size() == 1 && counts.contains(Status::passed);
  const std::string verdict =
      all_passed
          ? fmt::format("All {} cases passed their checks.", counts[Status::passed])
          : fmt::format("{}: {}.", failures.empty() ? "No case failed" : "Not everything passed",
                        parts.empty() ? "there are none" : bench::join(parts, ", "));
  Html content = element(
      "p", element("strong", text(verdict)) +
               text(throttled > 0
                        ? fmt::format(" A GPU was throttled in {}; see the conditions.", throttled)
                        : ""));
  content += list({doubts.begin(), doubts.end()}, 10) + list(failures, 20) + list(slow, 10) +
             list(subject.fleet.repeats(), 5);
  const bool is_clean = failures.empty() && doubts.empty() && slow.empty();
  return element("div", content, is_clean ? R"(class="status")" : R"(class="status bad")");
}

/// A figure, and its share of the best of its row.
Html contest_cell(const Figure& figure, const Figure& best) {
  const Html number = text(number_text(value_of(figure).middle));
  if (&figure == &best) return element("strong", number) + element("small", {});
  const double share = figure.rate / best.rate;
  return number + element("small", text(fmt::format("{:.{}f}%", 100 * share, share < 0.1 ? 1 : 0)));
}

Html headline_table(const Subject& subject, std::vector<const Platform*> columns) {
  for (const Platform& platform : subject.platforms) {
    if (!bench::contains(columns, &platform)) columns.push_back(&platform);
  }
  columns.resize(std::min(columns.size(), most_columns));
  std::vector<std::string> titles{"Case", "Unit"};
  for (const Platform* platform : columns) titles.push_back(platform->name);
  std::vector<std::vector<Html>> rows;
  for (const std::string& description : subject.headlines) {
    const Figure* best = nullptr;
    for (const Platform* platform : columns) {
      const Figure* const figure = platform->find(description);
      if (figure != nullptr && (best == nullptr || figure->rate > best->rate)) best = figure;
    }
    if (best == nullptr || rows.size() == most_rows) continue;
    std::vector<Html>& row =
        rows.emplace_back(std::vector{text(description), text(unit_text(best->unit))});
    for (const Platform* platform : columns) {
      const Figure* const figure = platform->find(description);
      if (figure == nullptr) {
        row.emplace_back();
      } else {
        row.push_back(columns.size() == 1 ? text(number_text(value_of(*figure).middle))
                                          : contest_cell(*figure, *best));
      }
    }
  }
  if (rows.empty()) return {};
  const bool is_cut =
      rows.size() < subject.headlines.size() || columns.size() < subject.platforms.size();
  return table(titles, rows, columns.size() == 1 ? "figures" : "figures shares") +
         element("p",
                 text(std::string("One case of each kernel: the median for one device, and its "
                                  "share of the best. Overall speeds are geometric means of these "
                                  "rows, for a GPU without those that only its host runs. The "
                                  "figures are STREAM-like, and no STREAM results.") +
                      (is_cut ? " Further rows or platforms are left out." : "")),
                 R"(class="note")");
}

}  // namespace

Html answer(const Subject& subject) {
  const std::vector<const Platform*> ranked =
      analysis::ranking(subject.platforms, subject.headlines);
  std::vector<std::string> leads;
  for (std::size_t k = 1; k < ranked.size(); ++k)
    leads.push_back(lead_text(*ranked.front(), *ranked[k], subject));
  return element("header", element("p", text("portbench report"), R"(class="kicker")") +
                               element("h1", text(title_of(ranked, subject))) + status_of(subject) +
                               list(leads, most_columns) + headline_table(subject, ranked));
}

}  // namespace portbench::report::html
