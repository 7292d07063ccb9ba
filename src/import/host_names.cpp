#include "portbench/import/host_names.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "portbench/base/text.hpp"

namespace portbench::imports {
namespace {

/// Calls `take(host, figures)` for each table of a STREAM-like log. Two real runs may agree in one
/// row, but not in three.
template <class Take>
void for_each_table(const results::Result& run, const Take& take) {
  std::set<std::string_view> kernels;
  std::string figures;
  const std::string* host = nullptr;
  const auto finish = [&] {
    if (kernels.size() >= 3) take(*host, figures);
    kernels.clear();
    figures.clear();
  };
  for (const results::CaseResult& each : run.cases) {
    if (each.stands_for.empty() || !each.about.array_bytes || !each.seconds) continue;
    if (kernels.contains(each.spec.kernel) || (host != nullptr && *host != each.host)) finish();
    host = &each.host;
    kernels.insert(each.spec.kernel);
    figures +=
        fmt::format("{} {} {} ", each.seconds->best, each.seconds->median, each.seconds->high);
  }
  finish();
}

}  // namespace

Aliases spellings_of_one_host(const std::deque<results::Result>& runs) {
  std::set<std::string_view> hosts;
  for (const results::Result& run : runs) {
    for (const results::CaseResult& each : run.cases) hosts.insert(each.host);
  }
  std::map<std::string, std::string_view> by_lower_case;
  for (const std::string_view host : hosts) by_lower_case.emplace(base::lower_case(host), host);
  Aliases aliases;
  for (const std::string_view host : hosts) {
    const std::string lower = base::lower_case(host);
    const auto brief = by_lower_case.find(lower.substr(0, lower.find('.')));
    const std::string_view name =
        brief != by_lower_case.end() ? brief->second : by_lower_case.at(lower);
    if (name != host) aliases.emplace(host, name);
  }
  return aliases;
}

Aliases copied_logs(const std::deque<results::Result>& runs,
                    const std::set<std::string>& nameless) {
  std::unordered_map<std::string, std::string> owners;  // by the figures
  Aliases aliases;
  for (const bool of_nameless : {false, true}) {
    for (const results::Result& run : runs) {
      for_each_table(run, [&](const std::string& host, const std::string& figures) {
        if (nameless.contains(host) != of_nameless) return;
        const std::string& owner = owners.try_emplace(figures, host).first->second;
        if (of_nameless && owner != host) aliases.emplace(host, owner);
      });
    }
  }
  // An owner comes before its copies, so following them ends.
  for (auto& entry : aliases) {
    while (aliases.contains(entry.second)) entry.second = aliases.at(entry.second);
  }
  return aliases;
}

void rename_hosts(const Aliases& aliases, std::deque<results::Result>& runs) {
  if (aliases.empty()) return;
  const auto rename = [&](std::string& host) {
    if (const auto found = aliases.find(host); found != aliases.end()) host = found->second;
  };
  for (results::Result& run : runs) {
    rename(run.machine.host);
    for (machine::Machine& node : run.nodes) rename(node.host);
    for (results::CaseResult& each : run.cases) rename(each.host);
  }
}

}  // namespace portbench::imports
