#include "portbench/report/document.hpp"

#include <algorithm>

namespace portbench::report {

std::size_t text_width(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(
      result, [](unsigned char byte) { return byte < 0x20 || byte == 0x7F; }, ' ');
  return result;
}

}  // namespace portbench::report
