#include "portbench/render/document.hpp"

#include <algorithm>
#include <map>

namespace portbench::render {

std::size_t text_width(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(
      result, [](unsigned char byte) { return byte < 0x20 || byte == 0x7F; }, ' ');
  return result;
}

std::string escape_markup(std::string_view text) {
  static const std::map<char, std::string> entities{
      {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}};
  std::string result;
  for (const char c : printable(text))
    result += entities.contains(c) ? entities.at(c) : std::string(1, c);
  return result;
}

void drop_empty_columns(Document& document) {
  for (auto c = std::ssize(document.columns) - 1; c >= 0; --c) {
    if (std::ranges::any_of(document.rows,
                            [&](const Row& row) { return !row.cells[c].text.empty(); }))
      continue;
    document.columns.erase(document.columns.begin() + c);
    for (Row& row : document.rows) row.cells.erase(row.cells.begin() + c);
  }
}

}  // namespace portbench::render
