#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "portbench/analysis/acceptance.hpp"
#include "portbench/bench/text.hpp"
#include "portbench/report/html/sections.hpp"

// What bears on a purchase, beyond speed: like nodes, portable code, and the price.
namespace portbench::report::html {
namespace {

using analysis::Figure;
using analysis::Platform;

constexpr std::size_t most_spread_rows = 40;
constexpr std::size_t most_named = 4;

std::string outliers_text(const Figure& figure) {
  const std::vector<analysis::DeviceRate> outliers = figure.outliers();
  std::vector<std::string> names;
  for (std::size_t k = 0; k < std::min(outliers.size(), most_named); ++k) {
    names.push_back(fmt::format("{} {} ({:+.1f}%)", outliers[k].reading->host(),
                                outliers[k].reading->device_name(),
                                100 * (outliers[k].rate / figure.rate - 1)));
  }
  if (outliers.size() > most_named)
    names.push_back(fmt::format("and {} more", outliers.size() - most_named));
  return names.empty() ? "none" : bench::join(names, ", ");
}

Html spread_chart(const Platform& platform, const std::string& description, std::size_t style) {
  const Figure& figure = *platform.find(description);
  const std::size_t count = figure.devices.size();
  LineChart chart{.title = platform.name + ": " + description,
                  .x_title = "Devices, from the slowest",
                  .y_title = unit_text(figure.unit),
                  .lines = {{"each device", style}, {"5% below the median", 6}},
                  .y_kind = Scale::Kind::linear,
                  .has_markers = count <= 40};
  const auto exactly = [&](double rate) {
    return Value{shown(rate, figure.unit), shown(rate, figure.unit), shown(rate, figure.unit)};
  };
  for (std::size_t k = 0; k < count; ++k) {
    const bool is_near_an_end = std::min(k, count - 1 - k) < 50;
    if (is_near_an_end || k % (count / 200 + 1) == 0)
      chart.lines[0].points.emplace_back(k + 1, exactly(figure.devices[k].rate));
    if (count <= 8) chart.x_ticks.push_back({static_cast<double>(k + 1), std::to_string(k + 1)});
  }
  for (const std::size_t k : {std::size_t{1}, count})
    chart.lines[1].points.emplace_back(k, exactly(figure.rate * (1 - analysis::outlier_share)));
  return draw(chart);
}

/// What one node with this label delivers: the sum over its devices, and the mean over such nodes.
double node_rate(const Figure& figure, const std::string& label) {
  std::set<std::string_view> hosts;
  double sum = 0;
  for (const analysis::DeviceRate& device : figure.devices) {
    if (device.reading->run->machine.label != label) continue;
    hosts.insert(device.reading->host());
    sum += device.rate;
  }
  return hosts.empty() ? 0 : sum / static_cast<double>(hosts.size());
}

}  // namespace

Html fleet_spread(const Subject& subject) {
  std::vector<Html> charts;
  Html tables;
  for (const Platform& platform : subject.platforms) {
    std::vector<std::string> cases = subject.headlines;
    for (const auto& [description, figure] : platform.figures) {
      if (!bench::contains(subject.headlines, description) && !figure.outliers().empty())
        cases.push_back(description);
    }
    std::erase_if(cases, [&](const std::string& each) {
      return platform.find(each) == nullptr || platform.find(each)->devices.size() < 2;
    });
    if (cases.empty()) continue;
    cases.resize(std::min(cases.size(), most_spread_rows));
    charts.push_back(spread_chart(platform, cases.front(), subject.style_of(platform)));
    std::vector<std::vector<Html>> rows;
    for (const std::string& description : cases) {
      const Figure& figure = *platform.find(description);
      std::vector<double> rates(figure.devices.size());
      std::ranges::transform(figure.devices, rates.begin(), &analysis::DeviceRate::rate);
      const auto summary = analysis::Summary::of(rates);
      const auto rate = [&](double value) { return text(analysis::rate_text(value, figure.unit)); };
      rows.push_back({text(description), text(std::to_string(rates.size())), rate(summary.min),
                      rate(summary.mean), rate(summary.max),
                      text(fmt::format("{:.1f}%", 100 * summary.spread())),
                      text(outliers_text(figure))});
    }
    tables += table({platform.name, "Devices", "Minimum", "Mean", "Maximum", "Spread", "Outliers"},
                    rows, "spread");
  }
  return section(
      "The fleet's spread",
      "The spread is (maximum - minimum) / mean. An outlier lies more than 5% from the median.",
      gallery(charts) + tables);
}

Html portability(const Subject& subject) {
  const std::vector<analysis::Portability> all = analysis::portability_of(subject.platforms);
  if (all.empty() || subject.platforms.size() < 2) return {};
  LineChart cascade{"Cascade", "Platforms, from each one's best", "Efficiency, %"};
  std::vector<std::string> titles{"Implementation", "Portability"};
  for (const Platform& platform : subject.platforms) {
    titles.push_back(platform.name);
    cascade.x_ticks.push_back(
        {static_cast<double>(titles.size() - 2), std::to_string(titles.size() - 2)});
  }
  std::vector<std::vector<Html>> rows;
  const auto percent = [](double share) { return text(fmt::format("{:.1f}%", 100 * share)); };
  for (const analysis::Portability& each : all) {
    rows.push_back(
        {text(each.impl),
         element("strong", percent(analysis::performance_portability(each.efficiencies)))});
    for (const double efficiency : each.efficiencies)
      rows.back().push_back(efficiency > 0 ? percent(efficiency) : text("none"));
    std::vector<double> falling = each.efficiencies;
    std::ranges::sort(falling, std::greater());
    Line& line = cascade.lines.emplace_back(Line{each.impl, cascade.lines.size()});
    for (const double efficiency : falling)
      line.points.emplace_back(line.points.size() + 1,
                               Value{100 * efficiency, 100 * efficiency, 100 * efficiency});
  }
  return section("Performance portability",
                 "An efficiency is an implementation's speed over the best on that platform, as a "
                 "geometric mean over the bandwidth cases that it ran. Portability is their "
                 "harmonic mean, and 0 if it does not run everywhere (Pennycook, Sewall and Lee).",
                 gallery({draw(cascade)}) + table(titles, rows));
}

Html value_for_money(const Subject& subject, const Prices& prices) {
  if (prices.empty() || subject.headlines.empty()) return {};
  const std::string& description = subject.headlines.front();
  std::vector<Bar> bars;
  std::vector<std::vector<Html>> rows;
  analysis::Unit unit{};
  const Figure* yardstick = nullptr;
  for (const auto& [label, price] : prices) {
    const Platform* best = nullptr;
    double rate = 0;
    for (const Platform& platform : subject.platforms) {
      const Figure* const figure = platform.find(description);
      if (figure == nullptr || node_rate(*figure, label) <= rate) continue;
      if (yardstick == nullptr) yardstick = figure;
      if (!analysis::is_same_work(*figure, *yardstick)) continue;
      best = &platform;
      rate = node_rate(*figure, label);
      unit = figure->unit;
    }
    rows.push_back({text(label), text(fmt::format("{}", price))});
    if (best == nullptr) {
      rows.back().insert(rows.back().end(), {text("did not run the same work"), {}, {}});
      continue;
    }
    const Figure& figure = *best->find(description);
    const double value = shown(rate, unit) / price * 1000;
    bars.push_back({marked(label, figure),
                    subject.style_of(*best),
                    {value, value * figure.low / figure.rate, value * figure.high / figure.rate}});
    rows.back().insert(rows.back().end(),
                       {text(best->hardware), text(marked(analysis::rate_text(rate, unit), figure)),
                        element("strong", text(number_text(value)))});
  }
  std::ranges::stable_sort(bars, std::greater(), [](const Bar& bar) { return bar.value.middle; });
  const std::string measure = unit_text(unit) + " for each 1000 spent";
  return section(
      "Value for money", "By " + description + ", summed over the devices of one node.",
      (bars.empty() ? Html{} : gallery(draw(BarChart{description, measure, {{"", bars}}}))) +
          table({"Machine", "Price", "Devices", "One node", measure}, rows));
}

}  // namespace portbench::report::html
