#include <fmt/format.h>

#include <algorithm>

#include "portbench/base/text.hpp"
#include "portbench/offers/sections.hpp"

// The table that sets the platforms side by side, with one case of each kernel.
namespace portbench::offers {
namespace {

constexpr std::size_t most_rows = 60;
constexpr std::size_t most_columns = 12;

bool is_latency(const Figure& figure) { return figure.result().latency_seconds().has_value(); }

/// One case on the platforms that have it.
class HeadlineRow {
 public:
  HeadlineRow(const std::vector<const Platform*>& columns, const std::string& description)
      : description_(description), is_contest_(columns.size() > 1) {
    std::vector<const Figure*> figures;
    for (const Platform* platform : columns) {
      if (const Figure* const figure = platform->find(description)) figures.push_back(figure);
    }
    // The best of the work that most platforms did.
    const auto standing = [&](const Figure* figure) {
      const auto is_alike = [&](const Figure* other) { return is_same_work(*figure, *other); };
      return std::pair(std::ranges::count_if(figures, is_alike), figure->rate);
    };
    if (!figures.empty()) best_ = std::ranges::max(figures, {}, standing);
    sizes_differ_ = std::ranges::any_of(figures, [&](const Figure* figure) {
      return results::work_of(*figure->smallest->result) !=
                 results::work_of(*best_->largest->result) ||
             results::work_of(*figure->largest->result) !=
                 results::work_of(*best_->smallest->result);
    });
  }

  /// Null if no platform has it.
  const Figure* best() const { return best_; }

  /// Where the platform lacks the case, another of its kernel stands in, and is not compared.
  render::Cell cell(const Platform& platform) const {
    const Figure* const own = platform.find(description_);
    const Figure* const figure = own != nullptr ? own : platform.nearest_to(*best_);
    if (figure == nullptr) return {};
    const bool compares = own != nullptr && is_same_work(*own, *best_);
    const double value = is_latency(*figure) ? 1e9 / figure->rate : value_of(*figure).middle;
    render::Cell cell{figure->unit == best_->unit ? base::number_text(value)
                                                  : results::rate_text(figure->rate, figure->unit)};
    if (is_contest_ && figure == best_) cell.tone = render::Tone::strong;
    const double share = figure->rate / best_->rate;
    if (is_contest_ && compares && figure != best_)
      cell.text += fmt::format(" ({:.{}f}%)", 100 * share, share < 0.1 ? 1 : 0);
    if (compares && sizes_differ_) cell.asides.push_back(size_text(*figure));
    if (!compares)
      cell.asides.push_back("other work: " + (own != nullptr
                                                  ? size_text(*figure)
                                                  : results::describe(figure->result())));
    cell.asides.push_back(check_text(*figure));
    return cell;
  }

 private:
  std::string description_;
  bool is_contest_;
  const Figure* best_ = nullptr;
  bool sizes_differ_ = false;
};

}  // namespace

Document headline_table(const Subject& subject, std::vector<const Platform*> columns) {
  for (const Platform& platform : subject.platforms) {
    if (!base::contains(columns, &platform)) columns.push_back(&platform);
  }
  columns.resize(std::min(columns.size(), most_columns));
  std::vector<std::string> titles{"Case", "Unit"};
  for (const Platform* platform : columns) titles.push_back(platform->name);
  Rows rows;
  for (const std::string& description : subject.headlines) {
    if (rows.size() == most_rows) break;
    const HeadlineRow row(columns, description);
    if (row.best() == nullptr) continue;
    const std::string weight =
        subject.weights.empty()
            ? ""
            : fmt::format("weight {:g}", weight_of(*row.best(), subject.weights));
    rows.push_back(
        {{description, {}, {weight}},
         {is_latency(*row.best()) ? "ns/load" : results::unit_of(row.best()->unit).name}});
    for (const Platform* platform : columns) rows.back().push_back(row.cell(*platform));
  }
  if (rows.empty()) return {};
  const bool is_cut =
      rows.size() < subject.headlines.size() || columns.size() < subject.platforms.size();
  Document table = render::table(titles, rows);
  table.notes = {
      {std::string("Each row is one case of a kernel. It gives the median over a machine's "
                   "devices, and its speed as a share of the best machine's. Rates over different "
                   "sizes are compared only where both stream through memory, past the caches. An "
                   "overall speed is the geometric mean of the compared rows. For a GPU, it leaves "
                   "out the rows that time only the host. portbench counts bytes as STREAM does, "
                   "but its figures are not results of the STREAM benchmark.") +
       (is_cut ? " Further rows or platforms are left out." : "")}};
  return table;
}

}  // namespace portbench::offers
