#include "portbench/base/statistics.hpp"
#include "portbench/offers/sections.hpp"

// What bears on a purchase, beyond speed: like nodes, portable code, and the price.
namespace portbench::offers {
namespace {

constexpr std::size_t most_spread_rows = 40;
constexpr std::size_t most_named = 4;

std::string outliers_text(const Figure& figure) {
  Names names;
  for (const DeviceRate& outlier : figure.outliers())
    names.push_back(fmt::format("{} {} ({:+.1f}%)", outlier.reading->host(),
                                outlier.reading->device_name(),
                                100 * (outlier.rate / figure.rate - 1)));
  return names.empty() ? "none" : base::join(base::at_most(most_named, names), ", ");
}

Chart spread_chart(const Platform& platform, const std::string& description, std::size_t style) {
  const Figure& figure = *platform.find(description);
  const std::size_t count = figure.devices.size();
  LineChart chart{.title = platform.name + ": " + description,
                  .x_title = "Devices, from the slowest",
                  .y_title = unit_of(figure.unit).name,
                  .lines = {{"each device", style}, {"5% below the median", 6}},
                  .y_kind = Scale::Kind::linear,
                  .has_markers = count <= 40};
  const auto at = [&](double rate) { return exactly(shown(rate, figure.unit)); };
  for (std::size_t k = 0; k < count; ++k) {
    const bool is_near_an_end = std::min(k, count - 1 - k) < 50;
    if (is_near_an_end || k % (count / 200 + 1) == 0)
      chart.lines[0].points.emplace_back(k + 1, at(figure.devices[k].rate));
    if (count <= 8) chart.x_ticks.push_back({static_cast<double>(k + 1), std::to_string(k + 1)});
  }
  for (const std::size_t k : {std::size_t{1}, count})
    chart.lines[1].points.emplace_back(k, at(figure.rate * (1 - imports::outlier_share)));
  return render::draw(chart);
}

/// What one node with this label delivers: the sum over its devices, and the mean over such nodes.
double node_rate(const Figure& figure, const std::string& label) {
  std::set<std::string_view> hosts;
  double sum = 0;
  for (const DeviceRate& device : figure.devices) {
    if (device.reading->run->machine.label != label) continue;
    hosts.insert(device.reading->host());
    sum += device.rate;
  }
  return hosts.empty() ? 0 : sum / static_cast<double>(hosts.size());
}

}  // namespace

Document fleet_spread(const Subject& subject) {
  std::vector<Chart> charts;
  std::vector<Document> tables;
  const std::set<std::string_view> headlines(subject.headlines.begin(), subject.headlines.end());
  for (const Platform& platform : subject.platforms) {
    Names cases = subject.headlines;
    for (const auto& [description, figure] : platform.figures) {
      if (cases.size() < headlines.size() + most_spread_rows && !figure.outliers().empty() &&
          !headlines.contains(description))
        cases.push_back(description);
    }
    std::erase_if(cases, [&](const std::string& each) {
      return platform.find(each) == nullptr || platform.find(each)->devices.size() < 2;
    });
    if (cases.empty()) continue;
    cases.resize(std::min(cases.size(), most_spread_rows));
    charts.push_back(spread_chart(platform, cases.front(), subject.style_of(platform)));
    Rows rows;
    for (const std::string& description : cases) {
      const Figure& figure = *platform.find(description);
      const auto summary = base::Summary::of(mapped(figure.devices, &DeviceRate::rate));
      const auto rate = [&](double value) { return Cell{rate_text(value, figure.unit)}; };
      rows.push_back({{description},
                      {std::to_string(figure.devices.size())},
                      rate(summary.min),
                      rate(summary.mean),
                      rate(summary.max),
                      {fmt::format("{:.1f}%", 100 * summary.spread())},
                      {outliers_text(figure)}});
    }
    tables.push_back(render::table(
        {platform.name, "Devices", "Minimum", "Mean", "Maximum", "Spread", "Outliers"}, rows));
    tables.back().columns.back().numeric = false;
  }
  return section(
      "The fleet's spread",
      "The spread is (maximum - minimum) / mean. An outlier lies more than 5% from the median.",
      charts, tables);
}

Document portability(const Subject& subject) {
  const std::vector<Portability> all = portability_of(subject.platforms);
  if (all.empty() || subject.platforms.size() < 2) return {};
  LineChart cascade{"Cascade", "Platforms, from each one's best", "Efficiency, %"};
  Names titles{"Implementation", "Portability"};
  for (const Platform& platform : subject.platforms) {
    titles.push_back(platform.name);
    const std::size_t place = cascade.x_ticks.size() + 1;
    cascade.x_ticks.push_back({static_cast<double>(place), std::to_string(place)});
  }
  Rows rows;
  const auto percent = [](double share) { return fmt::format("{:.1f}%", 100 * share); };
  for (const Portability& each : all) {
    const double overall = performance_portability(each.efficiencies);
    rows.push_back({{each.impl}, {percent(overall), Tone::strong}});
    for (const double share : each.efficiencies)
      rows.back().push_back({share > 0 ? percent(share) : "none"});
    std::vector<double> falling = each.efficiencies;
    std::ranges::sort(falling, std::greater());
    Line& line = cascade.lines.emplace_back(Line{each.impl, cascade.lines.size()});
    for (const double efficiency : falling)
      line.points.emplace_back(line.points.size() + 1, exactly(100 * efficiency));
  }
  return section("Performance portability",
                 "An efficiency is an implementation's speed over the best on that platform, as a "
                 "geometric mean over the bandwidth cases that it ran. Portability is their "
                 "harmonic mean, and 0 if it does not run everywhere (Pennycook, Sewall and Lee).",
                 {render::draw(cascade)}, {render::table(titles, rows)});
}

Document value_for_money(const Subject& subject, const Prices& prices) {
  if (prices.empty() || subject.headlines.empty()) return {};
  const std::string& description = subject.headlines.front();
  std::vector<Bar> bars;
  Rows rows;
  Merit unit{};
  const Figure* yardstick = nullptr;
  for (const auto& [label, price] : prices) {
    const Platform* best = nullptr;
    double rate = 0;
    for (const Platform& platform : subject.platforms) {
      const Figure* const figure = platform.find(description);
      if (figure == nullptr || node_rate(*figure, label) <= rate) continue;
      if (yardstick == nullptr) yardstick = figure;
      if (!is_same_work(*figure, *yardstick)) continue;
      best = &platform;
      rate = node_rate(*figure, label);
      unit = figure->unit;
    }
    rows.push_back({{label}, {fmt::format("{}", price)}});
    if (best == nullptr) {
      rows.back().insert(rows.back().end(), {{"did not run the same work"}, {}, {}});
      continue;
    }
    const Figure& figure = *best->find(description);
    const double value = shown(rate, unit) / price * 1000;
    bars.push_back({marked(label, figure),
                    subject.style_of(*best),
                    {value, value * figure.low / figure.rate, value * figure.high / figure.rate}});
    rows.back().insert(rows.back().end(), {{best->hardware},
                                           {marked(rate_text(rate, unit), figure)},
                                           {number_text(value), Tone::strong}});
  }
  std::ranges::stable_sort(bars, std::greater(), [](const Bar& bar) { return bar.value.middle; });
  const std::string measure = unit_of(unit).name + " for each 1000 spent";
  return section("Value for money", "By " + description + ", summed over the devices of one node.",
                 bars.empty() ? std::vector<Chart>()
                              : render::draw(BarChart{description, measure, {{"", bars}}}),
                 {render::table({"Machine", "Price", "Devices", "One node", measure}, rows)});
}

}  // namespace portbench::offers
