#include "portbench/results/result_file.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "portbench/base/input_file.hpp"
#include "portbench/base/output_file.hpp"
#include "portbench/base/text.hpp"
#include "portbench/results/codec.hpp"
#include "portbench/results/plateaus.hpp"

namespace portbench::results {
namespace {

using base::at_place;
using base::UsageError;
namespace fs = std::filesystem;

constexpr const char* format_name = "portbench-result";

base::Json header_of(const Result& result) {
  base::Json header{{"format", format_name},
                    {"format_version", format_version},
                    {"complete", result.complete},
                    {"build", encode(result.build)},
                    {"machine", encode(result.machine)},
                    {"run", encode(result.run)}};
  if (result.self_test) header["self_test"] = encode(*result.self_test);
  for (const machine::Machine& node : result.nodes) header["nodes"].push_back(encode(node));
  if (!result.unread.empty()) header["unread"] = result.unread;
  if (!result.notes.empty()) header["notes"] = result.notes;
  if (result.health) header["health"] = encode(*result.health);
  for (const Plateau& plateau : plateaus_of(result.cases))
    header["plateaus"].push_back(encode(plateau));
  return header;
}

Result decode_header(const base::Json& json) {
  if (!json.is_object() || json.value("format", base::Json()) != format_name) {
    throw UsageError(
        fmt::format(R"(not a portbench result: it lacks "format": "{}")", format_name));
  }
  const base::Json version = json.value("format_version", base::Json());
  if (!version.is_number() || version < 1)
    throw UsageError("format_version should be a number from 1");
  if (version > format_version) {
    throw UsageError(
        fmt::format("its format version is {}, and this portbench reads up to {}; use a newer one",
                    base::to_text(version), format_version));
  }
  Result result;
  result.complete = json.value("complete", base::Json()) == true;
  const auto part = [&](const char* key, auto& field) {
    at_place(key, [&] { decode(json.value(key, base::Json::object()), field); });
  };
  part("build", result.build);
  part("machine", result.machine);
  part("run", result.run);
  if (json.contains("self_test")) part("self_test", result.self_test.emplace());
  if (json.contains("health")) part("health", result.health.emplace());
  if (json.contains("unread")) part("unread", result.unread);
  if (json.contains("notes")) part("notes", result.notes);
  for (const base::Json& node : json.value("nodes", base::Json()))
    at_place("nodes", [&] { decode(node, result.nodes.emplace_back()); });
  return result;
}

}  // namespace

std::string to_json(const Result& result, const Annotate& annotate) {
  base::Json header = header_of(result);
  if (annotate) annotate(header);
  std::string text = base::to_text(std::move(header), 2);
  text.resize(text.size() - std::string_view("\n}").size());
  text += ",\n  \"cases\": [";
  for (const CaseResult& each : result.cases) {
    text += &each == result.cases.data() ? "\n    " : ",\n    ";
    text += base::to_text(encode(each));
  }
  return text + "\n  ]\n}\n";
}

std::string journal_header(const Result& result) { return base::to_text(header_of(result)) + "\n"; }
std::string journal_line(const CaseResult& each) { return base::to_text(encode(each)) + "\n"; }
fs::path journal_path(const fs::path& result_file) {
  return result_file.string() + journal_extension;
}

Result parse_result(std::string_view text) {
  if (base::trim(text).empty()) throw UsageError("the file is empty");
  std::vector<CaseResult> cases;
  std::string complaint;  // waits, since a foreign or newer file should be called that
  const base::Json json = base::from_text(text, [&](const base::Json& each) {
    try {
      decode(each, cases.emplace_back());
    } catch (const UsageError& error) {
      if (complaint.empty())
        complaint = fmt::format("cases[{}]: {}", cases.size() - 1, error.what());
    }
  });
  Result result = decode_header(json);
  if (!json.contains("cases") || json["cases"] != base::Json::array())
    throw UsageError("cases should be a list of objects");
  if (!complaint.empty()) throw UsageError(complaint);
  result.cases = std::move(cases);
  return result;
}

Result parse_journal(std::string_view text) {
  std::vector<std::string> lines = base::split(text, '\n');
  lines.pop_back();
  if (lines.empty()) throw UsageError("the journal is empty");
  Result result = decode_header(base::from_text(lines.front()));
  for (std::size_t n = 1; n < lines.size(); ++n) {
    if (lines[n].empty()) continue;
    at_place(fmt::format("line {}", n + 1),
             [&] { decode(base::from_text(lines[n]), result.cases.emplace_back()); });
  }
  return result;
}

bool has_journal(const fs::path& path) {
  std::error_code missing;
  return fs::file_size(journal_path(base::follow_links(path)), missing) > 0 && !missing;
}

bool has_result(const fs::path& path) {
  std::error_code ignored;
  return has_journal(path) || fs::is_regular_file(path, ignored);
}

Result read_result(const fs::path& path) {
  return read_result_file(has_journal(path) ? journal_path(base::follow_links(path)) : path);
}

Result read_result_file(const fs::path& path) {
  const std::string text = base::read_input(path, "result file", max_result_bytes);
  return at_place(path.string(), [&] {
    return path.extension() == journal_extension ? parse_journal(text) : parse_result(text);
  });
}

}  // namespace portbench::results
