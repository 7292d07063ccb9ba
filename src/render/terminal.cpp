#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "portbench/render/document.hpp"

namespace portbench::render {
namespace {

/// `lead` and then `text`, broken at spaces where possible, with later lines indented as far.
std::string wrapped(const std::string& lead, std::string_view unsafe_text) {
  const std::string text = printable(unsafe_text);
  const std::size_t indent = text_width(lead);
  const std::size_t room = page_columns - std::min(indent, page_columns / 2);
  std::string lines = lead;
  std::string_view rest = text;
  while (text_width(rest) > room) {
    std::size_t cut = room;
    while (text_width(rest.substr(0, cut + 1)) <= room) ++cut;
    const std::size_t space = rest.rfind(' ', cut);
    const bool at_space = space != std::string_view::npos && space > 0;
    lines.append(rest.substr(0, at_space ? space : cut)).append("\n").append(indent, ' ');
    rest.remove_prefix(at_space ? space + 1 : cut);
  }
  return lines.append(rest).append("\n");
}

class Printer {
 public:
  Printer(const Document& document, bool colour) : document_(document), colour_(colour) {
    for (const Column& column : document.columns)
      widths_.push_back(text_width(printable(column.title)));
    for (const Row& row : document.rows) {
      for (std::size_t c = 0; c < row.cells.size(); ++c)
        widths_[c] = std::max(widths_[c], text_width(printable(row.cells[c].text)));
    }
  }

  std::string print() {
    print_facts();
    if (!document_.heading.empty()) paragraph(bold(wrapped("", document_.heading)));
    if (!document_.introduction.empty()) paragraph(wrapped("", document_.introduction));
    print_rows();
    for (const Document& part : document_.parts) {
      if (!is_empty(part)) paragraph(Printer(part, colour_).print());
    }
    std::string notes;
    for (const Note& note : document_.notes) {
      notes += wrapped("", note.text);
      if (!note.command.empty()) notes += fmt::format("    {}\n", printable(note.command));
    }
    if (!notes.empty()) paragraph(notes);
    for (const std::string& point : document_.points) text_ += wrapped("- ", point);
    return text_;
  }

 private:
  std::string styled(const std::string& text, const char* code) const {
    return colour_ && !text.empty() && *code != '\0' ? fmt::format("\x1b[{}m{}\x1b[0m", code, text)
                                                     : text;
  }
  std::string bold(const std::string& text) const { return styled(text, "1"); }

  void paragraph(const std::string& lines) { text_ += (text_.empty() ? "" : "\n") + lines; }

  void print_facts() {
    std::size_t widest = 0;
    for (const Fact& fact : document_.facts) widest = std::max(widest, text_width(fact.name));
    for (const Fact& fact : document_.facts)
      text_ += wrapped(fmt::format("{:{}}", fact.name, widest + column_gap), fact.text);
  }

  std::string line(const std::vector<Cell>& cells) const {
    constexpr std::array tone_codes{"", "32", "1;31", "2", "1"};
    std::string text;
    for (std::size_t c = 0; c < cells.size(); ++c) {
      const std::string padding(widths_[c] - text_width(printable(cells[c].text)), ' ');
      const std::string content =
          styled(printable(cells[c].text), tone_codes[static_cast<std::size_t>(cells[c].tone)]);
      text += document_.columns[c].numeric ? padding + content : content + padding;
      text.append(column_gap, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    return text + "\n";
  }

  void print_rows() {
    std::vector<Cell> titles;
    titles.reserve(document_.columns.size());
    for (const Column& column : document_.columns) titles.push_back({column.title});
    const std::string* section = nullptr;
    for (const Row& row : document_.rows) {
      if (section == nullptr || row.section != *section) {
        paragraph(bold((row.section.empty() ? "" : wrapped("", row.section)) + line(titles)));
      }
      section = &row.section;
      text_ += line(row.cells);
      if (!row.remark.empty()) text_ += wrapped("    ", row.remark);
    }
  }

  const Document& document_;
  bool colour_;
  std::vector<std::size_t> widths_;
  std::string text_;
};

}  // namespace

std::string to_terminal(const Document& document, bool colour) {
  return Printer(document, colour).print();
}

}  // namespace portbench::render
