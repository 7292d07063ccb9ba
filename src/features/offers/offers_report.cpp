#include <nlohmann/json.hpp>

#include "portbench/offers/offers.hpp"
#include "portbench/offers/sections.hpp"

namespace portbench::offers {
namespace {

/// With commas between its thousands.
std::string money_text(double amount) {
  if (amount < 1000) return number_text(amount);
  std::string text = fmt::format("{:.0f}", amount);
  for (auto at = std::ssize(text) - 3; at > 0; at -= 3) text.insert(at, ",");
  return text;
}

Cell rate_cell(const std::optional<NodeRate>& node) {
  if (!node) return {};
  const Figure& figure = *node->figure;
  Cell cell{number_text(node->rate / 1e12), Tone::plain, {check_text(figure)}};
  if (node->measured < node->devices)
    cell.asides.push_back(fmt::format("from {} of {} GPUs", node->measured, node->devices));
  if (!figure.example->idle_cores().empty())
    cell.asides.push_back("other work: " + figure.example->idle_cores());
  return cell;
}

Cell share_cell(std::optional<double> share) {
  return share ? Cell{fmt::format("{:.{}f}%", 100 * *share, *share < 0.1 ? 1 : 0),
                      *share == 1 ? Tone::strong : Tone::plain}
               : Cell{};
}

std::vector<Cell> offer_row(const Offer& offer, bool counts_nodes) {
  const auto money = [](std::optional<double> amount) {
    return Cell{amount ? money_text(*amount) : ""};
  };
  return {{offer.machine.name, Tone::strong},
          {offer.gpus > 0 ? fmt::format("{} × {}", offer.gpus, offer.hardware) : "none"},
          rate_cell(offer.bandwidth),
          rate_cell(offer.f64),
          rate_cell(offer.bf16),
          money(offer.watts),
          {counts_nodes ? fmt::format("{:.0f}", offer.nodes) : ""},
          money(offer.price),
          money(offer.energy_cost),
          share_cell(offer.speed),
          share_cell(offer.value),
          share_cell(offer.speed_per_watt)};
}

std::string offers_heading(const std::vector<Offer>& offers, const Terms& terms) {
  if (offers.size() < 2) return offers.front().machine.name;
  if (!offers[1].speed) return "The offers did not do the same work";
  const bool by_value = offers[1].value.has_value();
  auto ranked = results::pointers_to(offers);
  if (!by_value) std::ranges::stable_sort(ranked, std::greater(), &Offer::speed);
  const Offer& best = *ranked[0];
  const Offer* const next = ranked[1];
  const double lead = 1 / *(by_value ? next->value : next->speed);
  if (lead < clear_lead)
    return fmt::format("{} and {} are {}", best.machine.name, next->machine.name,
                       by_value ? "about equal in value" : "about as fast");
  if (by_value)
    return fmt::format("{} is the best value, at {}× the speed of {} for the money",
                       best.machine.name, number_text(lead), next->machine.name);
  return fmt::format("{} is the fastest{}, at {}× the speed of {}", best.machine.name,
                     terms.weights.empty() ? "" : " for this mix of kernels", number_text(lead),
                     next->machine.name);
}

Names offers_notes(const std::vector<Offer>& offers, const Terms& terms) {
  Names notes;
  Names counted = mapped(offers.front().counted, [&](const Lead::Margin& margin) {
    return "'" + margin.description + "'" +
           (terms.weights.empty() ? "" : fmt::format(" (weight {:g})", margin.weight));
  });
  std::ranges::sort(counted);
  notes.push_back(
      fmt::format("The rates and the watts are those of one node. Speed is the geometric mean of "
                  "these cases, where two offers both have them: {}. "
                  "{}The last columns are shares of the best offer's.",
                  base::join(base::at_most(8, counted), ", "),
                  terms.prices.empty() ? "" : "Value is speed over cost. "));
  if (std::ranges::any_of(offers.front().counted, [](const Lead::Margin& margin) {
        return margin.description.starts_with("hp");
      }))
    notes.emplace_back("A log of HPL or HPCG that names no hosts is taken for one node's.");
  std::map<std::string, Names> sources;
  for (const Offer& offer : offers) {
    const std::string& name = offer.machine.name;
    if (offer.watts) sources[offer.watts_source].push_back(name);
    if (!offer.lacks.empty())
      notes.push_back(fmt::format("{} has no speed, since it did other work or none in: {}.", name,
                                  base::join(offer.lacks, "; ")));
    if (!offer.price && !terms.prices.empty())
      notes.push_back(name + " has no price, and so no value.");
    if (offer.bandwidth && offer.bandwidth->measured < offer.bandwidth->devices)
      notes.push_back(
          fmt::format("Only {} of the {} GPUs of {} ran, and the others are taken to be as fast.",
                      offer.bandwidth->measured, offer.bandwidth->devices, name));
  }
  for (const auto& [source, names] : sources)
    notes.front() += fmt::format(" The watts{} are {}{}.",
                                 sources.size() > 1 ? " of " + base::join(names, ", ") : "",
                                 source == "as given" ? "" : "those of ", source);
  if (terms.energy_price)
    notes.front() += fmt::format(" Energy is for {:g} years at full load, at {:g} a kWh.",
                                 terms.years, *terms.energy_price);
  return notes;
}

}  // namespace

Document offers_summary(const std::vector<Offer>& offers, const Terms& terms) {
  if (offers.empty()) return {.heading = "No case has a time"};
  Document table = render::table(
      {"Offer", "GPUs", "TB/s", "f64 TFLOP/s", "bf16 TFLOP/s", "Watts", "Nodes", "Price", "Energy",
       "Speed", "Value", "Per watt"},
      mapped(offers, [&](const Offer& offer) { return offer_row(offer, !terms.nodes.empty()); }));
  table.columns[1].numeric = false;
  render::drop_empty_columns(table);
  table.heading = offers_heading(offers, terms);

  BarChart chart{"Each offer, as a share of the best", "%"};
  for (const auto& [title, figure] : {std::pair{"Value for money", &Offer::value},
                                      {"Speed", &Offer::speed},
                                      {"Speed for each watt", &Offer::speed_per_watt}}) {
    std::vector<Bar> bars;
    for (const Offer& offer : offers) {
      if (offer.*figure)
        bars.push_back({offer.machine.name, static_cast<std::size_t>(&offer - offers.data()),
                        exactly(100 * *(offer.*figure))});
    }
    if (bars.size() > 1) chart.groups.emplace_back(title, std::move(bars));
  }
  Document& below = table.parts.emplace_back();
  if (!chart.groups.empty()) below.charts = render::draw(chart);
  for (const std::string& note : offers_notes(offers, terms)) below.notes.push_back({note});
  return table;
}

base::Json offers_json(const std::vector<Offer>& offers) {
  using base::or_null;
  const auto rate = [](const std::optional<NodeRate>& node) {
    return node ? base::Json(node->rate) : base::Json();
  };
  base::Json all = base::Json::array();
  for (const Offer& offer : offers) {
    all.push_back({{"label", offer.machine.name},
                   {"gpus", offer.gpus},
                   {"measured_gpus",
                    offer.gpus > 0 && offer.bandwidth ? offer.bandwidth->measured : offer.gpus},
                   {"hardware", offer.hardware},
                   {"nodes", static_cast<std::int64_t>(offer.nodes)},
                   {"bytes_per_second", rate(offer.bandwidth)},
                   {"f64_flops_per_second", rate(offer.f64)},
                   {"bf16_flops_per_second", rate(offer.bf16)},
                   {"watts", or_null(offer.watts)},
                   {"price", or_null(offer.price)},
                   {"energy_cost", or_null(offer.energy_cost)},
                   {"node_speed", or_null(offer.node_speed)},
                   {"speed", or_null(offer.speed)},
                   {"value", or_null(offer.value)},
                   {"speed_per_watt", or_null(offer.speed_per_watt)},
                   {"lacks", offer.lacks}});
  }
  return {{"offers", std::move(all)}};
}

}  // namespace portbench::offers
