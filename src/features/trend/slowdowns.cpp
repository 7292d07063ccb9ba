#include "portbench/trend/slowdowns.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "portbench/base/statistics.hpp"

namespace portbench::trend {
namespace {

using Kind = Slowdown::Kind;

class Search {
 public:
  explicit Search(const Course& course)
      : course_(course),
        changes_(change_points(course.costs, course.threshold)),
        least_(std::log1p(course.threshold)),
        end_(course.costs.size()) {
    for (const double cost : course.costs) logs_.push_back(std::log(cost));
  }

  std::optional<Slowdown> step() const {
    for (const ChangePoint& change : changes_) {
      const double lasting =
          std::log(std::min(change.after, changes_.back().after) / change.before);
      if (change.index >= course_.first_recent && is_shown(lasting, change.index, change.index + 1))
        return Slowdown{change, Kind::step};
    }
    return std::nullopt;
  }

  std::optional<Slowdown> jump() const {
    constexpr std::size_t most_runs = 30;
    const std::size_t first =
        std::max({course_.first_recent, std::size_t{1}, end_ - std::min(end_, most_runs)});
    std::optional<Slowdown> found;
    for (std::size_t cut = end_ - 1; cut >= first; --cut) {
      const std::size_t from = std::max(level_start(cut - 1), cut - std::min(cut, most_runs));
      const double before = middle(logs_, from, cut);
      const double rise = middle(logs_, cut, end_) - before;
      if (!is_shown(rise, cut, end_) || std::min(logs_[cut], logs_.back()) < before + rise / 2)
        continue;
      const double share =
          std::sqrt(1.0 / static_cast<double>(end_ - cut) + 1.0 / static_cast<double>(cut - from));
      const bool is_sure =
          rise > margin(cut, share, course_.risk / static_cast<double>(end_ - first));
      if (is_sure || !found || found->kind == Kind::doubt)
        found = {{cut, std::exp(before), std::exp(before + rise)},
                 is_sure ? Kind::jump : Kind::doubt};
    }
    return found;
  }

  /// A stretch up to the end in which each quarter is worse than the one before.
  std::optional<Slowdown> creep() const {
    std::vector<double> smooth = logs_;  // without the sharp steps, which are judged as those
    for (const ChangePoint& change : changes_) {
      const double step = logs_[change.index] - logs_[change.index - 1];
      for (std::size_t k = change.index;
           std::abs(step) > least_ && k < std::min(end_, change.index + longest_creep); ++k)
        smooth[k] -= step;
    }
    std::optional<Slowdown> found;
    for (std::size_t quarter = 2; 4 * quarter <= std::min(end_, longest_creep);
         quarter += quarter / 8 + 1) {
      const std::size_t from = end_ - 4 * quarter;
      std::vector<double> steps;
      for (std::size_t k = from + 1; k < end_; ++k) steps.push_back(smooth[k] - smooth[k - 1]);
      const double slope = base::median(steps);
      for (double& each : steps) each = std::abs(each - slope);
      const double noise = base::median(steps) / median_step_in_deviations;
      std::vector<double> rises;
      for (std::size_t start = from + quarter; start < end_; start += quarter)
        rises.push_back(middle(smooth, start, start + quarter) -
                        middle(smooth, start - quarter, start));
      const double rise = rises[0] + rises[1] + rises[2];
      const auto runs = static_cast<double>(quarter);
      const base::Estimate estimate{rise, 1.25 * noise * std::sqrt(2 / runs), 2 * runs - 1};
      if (std::ranges::min(rises) < rise / 8 || !is_shown(rise * 4 / 3, from, end_) ||
          rise < estimate.margin(course_.risk / 10) ||
          has_stopped(smooth, rise / (3 * runs), noise, quarter / 2))
        continue;
      found = {{from + 1, std::exp(middle(logs_, from, from + 2)),
                std::exp(middle(logs_, end_ - 2, end_))},
               Kind::creep};
    }
    return found && found->after > found->before * (1 + course_.threshold) ? found : std::nullopt;
  }

 private:
  static constexpr std::size_t longest_creep = 400;

  static double middle(const std::vector<double>& values, std::size_t from, std::size_t to) {
    return base::median({values.data() + from, values.data() + to});
  }

  /// Past the threshold, and past what a chain of ratios wanders by chance.
  bool is_shown(double rise, std::size_t from, std::size_t to) const {
    const double* const variances = course_.variances.data();
    return rise > least_ &&
           rise > 2.5 * std::sqrt(std::accumulate(variances + from, variances + to, 0.0));
  }

  std::size_t level_start(std::size_t index) const {
    const auto next = std::ranges::upper_bound(changes_, index, {}, &ChangePoint::index);
    return next == changes_.begin() ? 0 : next[-1].index;
  }

  /// How far the runs before `cut` say that noise reaches. Neither their fewness nor an outlier
  /// among them may excuse any slowdown.
  double margin(std::size_t cut, double share, double risk) const {
    const double usual = std::log1p(base::default_noise);
    double squares = 0;
    double freedom = 0;
    double widest = 0;
    for (std::size_t to = cut; to > 0 && cut - to < 30;) {
      const std::size_t from = std::max(level_start(to - 1), to - std::min<std::size_t>(to, 60));
      const double level = middle(logs_, from, to);
      for (std::size_t k = from; k < to; ++k) {
        const double off = std::min(std::abs(logs_[k] - level), usual);
        squares += off * off;
        widest = std::max(widest, off);
      }
      freedom += static_cast<double>(to - from - 1);
      to = from;
    }
    return freedom < 1
               ? usual
               : std::min(
                     base::Estimate{0, std::sqrt(squares / freedom) * share, freedom}.margin(risk),
                     2 * widest + usual);
  }

  /// Whether the recent runs are shown to lie level with as many before them.
  bool has_stopped(const std::vector<double>& values, double slope, double noise,
                   std::size_t least_runs) const {
    const std::size_t recent =
        std::min(std::max(end_ - course_.first_recent, least_runs), end_ / 2);
    const auto runs = static_cast<double>(recent);
    const double rise =
        middle(values, end_ - recent, end_) - middle(values, end_ - 2 * recent, end_ - recent);
    return rise < slope * runs / 4 && rise + 3 * noise * std::sqrt(2 / runs) < slope * runs;
  }

  const Course& course_;
  std::vector<ChangePoint> changes_;
  double least_;
  std::size_t end_;
  std::vector<double> logs_;
};

}  // namespace

std::optional<Slowdown> recent_slowdown(const Course& course) {
  const Search search(course);
  if (const auto step = search.step()) return step;
  if (const auto creep = search.creep()) return creep;
  return search.jump();
}

}  // namespace portbench::trend
