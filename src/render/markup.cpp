#include "portbench/render/markup.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "portbench/render/document.hpp"

namespace portbench::render {

Html text(std::string_view unsafe) { return {escape_markup(unsafe)}; }

Html element(std::string_view name, const Html& content, std::string_view attributes) {
  return {fmt::format("<{0}{1}{2}>{3}</{0}>", name, attributes.empty() ? "" : " ", attributes,
                      content.source)};
}

Html table(const std::vector<std::string>& titles, const std::vector<std::vector<Html>>& rows,
           std::string_view style) {
  Html head;
  for (const std::string& title : titles) head += element("th", text(title), R"(scope="col")");
  Html body;
  for (const std::vector<Html>& row : rows) {
    Html cells;
    for (const Html& cell : row)
      cells += cells.empty() ? element("th", cell, R"(scope="row")") : element("td", cell);
    body += element("tr", cells) + Html{"\n"};
  }
  const Html whole = element("thead", element("tr", head)) + element("tbody", body);
  return element("div", element("table", whole, fmt::format(R"(class="{}")", style)),
                 R"(class="wide" tabindex="0")");
}

Html list(const std::vector<std::string>& items, std::size_t most) {
  Html entries;
  for (std::size_t k = 0; k < std::min(items.size(), most); ++k)
    entries += element("li", text(items[k]));
  if (items.size() > most)
    entries += element("li", text(fmt::format("and {} more", items.size() - most)));
  return entries.empty() ? entries : element("ul", entries);
}

Html section(std::string_view title, std::string_view introduction, const Html& content) {
  if (content.empty()) return {};
  return element("section", element("h2", text(title)) +
                                element("p", text(introduction), R"(class="note")") + content) +
         Html{"\n"};
}

Html gallery(const std::vector<Html>& figures) {
  constexpr std::size_t most = 24;
  Html all;
  for (std::size_t k = 0; k < std::min(figures.size(), most); ++k) all += figures[k];
  if (all.empty()) return all;
  const Html rest =
      figures.size() > most
          ? paragraph(fmt::format("{} more charts are left out.", figures.size() - most))
          : Html{};
  return element("div", all, R"(class="gallery")") + rest;
}

}  // namespace portbench::render
