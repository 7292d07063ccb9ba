#include "portbench/render/markup.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "portbench/base/text.hpp"
#include "portbench/render/document.hpp"

namespace portbench::render {

Html text(std::string_view unsafe) {
  std::string source = base::replaced(printable(unsafe), "&", "&amp;");
  for (const auto& [mark, entity] : {std::pair{"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}})
    source = base::replaced(source, mark, entity);
  return {source};
}

Html element(std::string_view name, const Html& content, std::string_view attributes) {
  return {fmt::format("<{0}{1}{2}>{3}</{0}>", name, attributes.empty() ? "" : " ", attributes,
                      content.source)};
}

}  // namespace portbench::render
