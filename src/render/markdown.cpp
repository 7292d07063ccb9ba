#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "portbench/render/document.hpp"

namespace portbench::render {
namespace {

/// Text that stays text: no markup, no HTML, no link and no mention.
std::string escaped(std::string_view unsafe) {
  const std::string text = printable(unsafe);
  const auto in_word = [&](std::size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '<' || c == '>' || c == '&') {
      result += c == '<' ? "&lt;" : (c == '>' ? "&gt;" : "&amp;");
      continue;
    }
    const bool harmless = c == '_' && in_word(i - 1) && in_word(i + 1);
    if (!harmless && std::string_view("\\`*_[]|~#$").find(c) != std::string_view::npos)
      result += '\\';
    result += c;
    if (c == '@' && in_word(i + 1)) result += "&#8203;";
  }
  return result;
}

std::string table_head(const Document& document, bool with_remarks) {
  std::string titles = "|";
  std::string rules = "|";
  for (const Column& column : document.columns) {
    titles += fmt::format(" {} |", escaped(column.title));
    rules += column.numeric ? "--:|" : "---|";
  }
  return with_remarks ? titles + " remark |\n" + rules + "---|\n" : titles + "\n" + rules + "\n";
}

}  // namespace

std::string to_markdown(const Document& document) {
  std::string text;
  const auto paragraph = [&](const std::string& lines) {
    text += (text.empty() ? "" : "\n") + lines;
  };
  for (const Fact& fact : document.facts)
    text += fmt::format("- **{}**: {}\n", escaped(fact.name), escaped(fact.text));
  if (!document.heading.empty()) paragraph(fmt::format("**{}**\n", escaped(document.heading)));

  if (!document.introduction.empty()) paragraph(escaped(document.introduction) + "\n");

  const bool with_remarks =
      std::ranges::any_of(document.rows, [](const Row& row) { return !row.remark.empty(); });
  const std::string* section = nullptr;
  for (const Row& row : document.rows) {
    if (section == nullptr || row.section != *section) {
      if (!row.section.empty()) paragraph(fmt::format("**{}**\n", escaped(row.section)));
      paragraph(table_head(document, with_remarks));
    }
    section = &row.section;
    text += '|';
    for (const Cell& cell : row.cells) {
      text += fmt::format(" {0}{1}{0} |", cell.tone == Tone::bad ? "**" : "", escaped(cell.text));
    }
    text += with_remarks ? fmt::format(" {} |\n", escaped(row.remark)) : "\n";
  }
  for (const Document& part : document.parts) {
    if (!is_empty(part)) paragraph(to_markdown(part));
  }
  for (const Note& note : document.notes) {
    paragraph(escaped(note.text) + "\n");
    if (!note.command.empty()) paragraph(fmt::format("    {}\n", printable(note.command)));
  }
  std::string points;
  for (const std::string& point : document.points) points += fmt::format("- {}\n", escaped(point));
  if (!points.empty()) paragraph(points);
  return text;
}

}  // namespace portbench::render
