#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace portbench::test {

inline nlohmann::json json_of(const Finished& finished) {
  return nlohmann::json::parse(finished.out);
}

/// Of a gate with `--format json`, by the cases' ids.
inline std::map<std::string, std::string> verdicts_of(const Finished& finished) {
  std::map<std::string, std::string> verdicts;
  const nlohmann::json document = json_of(finished);
  for (const auto& each : document.at("cases")) verdicts[each.at("id")] = each.at("verdict");
  return verdicts;
}

}  // namespace portbench::test
