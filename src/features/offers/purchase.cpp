#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "portbench/accept/acceptance.hpp"
#include "portbench/base/text.hpp"
#include "portbench/offers/sections.hpp"

// What bears on a purchase, beyond speed: like nodes, portable code, and the price.
namespace portbench::offers {
namespace {

constexpr std::size_t most_spread_rows = 40;
constexpr std::size_t most_named = 4;

std::string outliers_text(const Figure& figure) {
  const std::vector<DeviceRate> outliers = figure.outliers();
  std::vector<std::string> names;
  for (std::size_t k = 0; k < std::min(outliers.size(), most_named); ++k) {
    names.push_back(fmt::format("{} {} ({:+.1f}%)", outliers[k].reading->host(),
                                outliers[k].reading->device_name(),
                                100 * (outliers[k].rate / figure.rate - 1)));
  }
  if (outliers.size() > most_named)
    names.push_back(fmt::format("and {} more", outliers.size() - most_named));
  return names.empty() ? "none" : base::join(names, ", ");
}

render::Html spread_chart(const Platform& platform, const std::string& description,
                          std::size_t style) {
  const Figure& figure = *platform.find(description);
  const std::size_t count = figure.devices.size();
  render::LineChart chart{.title = platform.name + ": " + description,
                          .x_title = "Devices, from the slowest",
                          .y_title = unit_text(figure.unit),
                          .lines = {{"each device", style}, {"5% below the median", 6}},
                          .y_kind = render::Scale::Kind::linear,
                          .has_markers = count <= 40};
  const auto exactly = [&](double rate) {
    return render::Value{shown(rate, figure.unit), shown(rate, figure.unit),
                         shown(rate, figure.unit)};
  };
  for (std::size_t k = 0; k < count; ++k) {
    const bool is_near_an_end = std::min(k, count - 1 - k) < 50;
    if (is_near_an_end || k % (count / 200 + 1) == 0)
      chart.lines[0].points.emplace_back(k + 1, exactly(figure.devices[k].rate));
    if (count <= 8) chart.x_ticks.push_back({static_cast<double>(k + 1), std::to_string(k + 1)});
  }
  for (const std::size_t k : {std::size_t{1}, count})
    chart.lines[1].points.emplace_back(k, exactly(figure.rate * (1 - imports::outlier_share)));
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

render::Html fleet_spread(const Subject& subject) {
  std::vector<render::Html> charts;
  render::Html tables;
  for (const Platform& platform : subject.platforms) {
    std::vector<std::string> cases = subject.headlines;
    for (const auto& [description, figure] : platform.figures) {
      if (!base::contains(subject.headlines, description) && !figure.outliers().empty())
        cases.push_back(description);
    }
    std::erase_if(cases, [&](const std::string& each) {
      return platform.find(each) == nullptr || platform.find(each)->devices.size() < 2;
    });
    if (cases.empty()) continue;
    cases.resize(std::min(cases.size(), most_spread_rows));
    charts.push_back(spread_chart(platform, cases.front(), subject.style_of(platform)));
    std::vector<std::vector<render::Html>> rows;
    for (const std::string& description : cases) {
      const Figure& figure = *platform.find(description);
      std::vector<double> rates(figure.devices.size());
      std::ranges::transform(figure.devices, rates.begin(), &DeviceRate::rate);
      const auto summary = accept::Summary::of(rates);
      const auto rate = [&](double value) {
        return render::text(results::rate_text(value, figure.unit));
      };
      rows.push_back({render::text(description), render::text(std::to_string(rates.size())),
                      rate(summary.min), rate(summary.mean), rate(summary.max),
                      render::text(fmt::format("{:.1f}%", 100 * summary.spread())),
                      render::text(outliers_text(figure))});
    }
    tables += render::table(
        {platform.name, "Devices", "Minimum", "Mean", "Maximum", "Spread", "Outliers"}, rows,
        "spread");
  }
  return render::section(
      "The fleet's spread",
      "The spread is (maximum - minimum) / mean. An outlier lies more than 5% from the median.",
      render::gallery(charts) + tables);
}

render::Html portability(const Subject& subject) {
  const std::vector<Portability> all = portability_of(subject.platforms);
  if (all.empty() || subject.platforms.size() < 2) return {};
  render::LineChart cascade{"Cascade", "Platforms, from each one's best", "Efficiency, %"};
  std::vector<std::string> titles{"Implementation", "Portability"};
  for (const Platform& platform : subject.platforms) {
    titles.push_back(platform.name);
    cascade.x_ticks.push_back(
        {static_cast<double>(titles.size() - 2), std::to_string(titles.size() - 2)});
  }
  std::vector<std::vector<render::Html>> rows;
  const auto percent = [](double share) {
    return render::text(fmt::format("{:.1f}%", 100 * share));
  };
  for (const Portability& each : all) {
    rows.push_back(
        {render::text(each.impl),
         render::element("strong", percent(performance_portability(each.efficiencies)))});
    for (const double efficiency : each.efficiencies)
      rows.back().push_back(efficiency > 0 ? percent(efficiency) : render::text("none"));
    std::vector<double> falling = each.efficiencies;
    std::ranges::sort(falling, std::greater());
    render::Line& line = cascade.lines.emplace_back(render::Line{each.impl, cascade.lines.size()});
    for (const double efficiency : falling)
      line.points.emplace_back(line.points.size() + 1,
                               render::Value{100 * efficiency, 100 * efficiency, 100 * efficiency});
  }
  return render::section(
      "Performance portability",
      "An efficiency is an implementation's speed over the best on that platform, as a "
      "geometric mean over the bandwidth cases that it ran. Portability is their "
      "harmonic mean, and 0 if it does not run everywhere (Pennycook, Sewall and Lee).",
      render::gallery({render::draw(cascade)}) + render::table(titles, rows));
}

render::Html value_for_money(const Subject& subject, const Prices& prices) {
  if (prices.empty() || subject.headlines.empty()) return {};
  const std::string& description = subject.headlines.front();
  std::vector<render::Bar> bars;
  std::vector<std::vector<render::Html>> rows;
  results::Unit unit{};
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
    rows.push_back({render::text(label), render::text(fmt::format("{}", price))});
    if (best == nullptr) {
      rows.back().insert(rows.back().end(), {render::text("did not run the same work"), {}, {}});
      continue;
    }
    const Figure& figure = *best->find(description);
    const double value = shown(rate, unit) / price * 1000;
    bars.push_back({marked(label, figure),
                    subject.style_of(*best),
                    {value, value * figure.low / figure.rate, value * figure.high / figure.rate}});
    rows.back().insert(
        rows.back().end(),
        {render::text(best->hardware), render::text(marked(results::rate_text(rate, unit), figure)),
         render::element("strong", render::text(render::number_text(value)))});
  }
  std::ranges::stable_sort(bars, std::greater(),
                           [](const render::Bar& bar) { return bar.value.middle; });
  const std::string measure = unit_text(unit) + " for each 1000 spent";
  return render::section(
      "Value for money", "By " + description + ", summed over the devices of one node.",
      (bars.empty()
           ? render::Html{}
           : render::gallery(render::draw(render::BarChart{description, measure, {{"", bars}}}))) +
          render::table({"Machine", "Price", "Devices", "One node", measure}, rows));
}

}  // namespace portbench::offers
