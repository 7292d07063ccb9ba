#include "portbench/plan/covering.hpp"

#include <numeric>
#include <random>

#include "portbench/base/errors.hpp"

namespace portbench::plan {
namespace {

constexpr std::size_t most_combinations = 2'000'000;

class Pairs {
 public:
  explicit Pairs(const std::vector<std::size_t>& counts) : first_value_(counts.size() + 1) {
    std::partial_sum(counts.begin(), counts.end(), first_value_.begin() + 1);
    covered_.resize(first_value_.back() * first_value_.back());
  }

  /// How many of the combination's pairs are new. A value pairs with itself too.
  std::size_t gain(const Combination& values, bool take) {
    // This loop is most of a validation's planning, and this folder is compiled with little
    // inlining. So it uses plain pointers.
    const std::size_t* const first = first_value_.data();
    const std::size_t* const value = values.data();
    const std::size_t axes = values.size();
    std::size_t fresh = 0;
    for (std::size_t a = 0; a < axes; ++a) {
      char* const row = covered_.data() + (first[a] + value[a]) * first[axes];
      for (std::size_t b = a; b < axes; ++b) {
        char& covered = row[first[b] + value[b]];
        fresh += covered == 0 ? 1 : 0;
        if (take) covered = 1;
      }
    }
    return fresh;
  }

 private:
  std::vector<std::size_t> first_value_;
  std::vector<char> covered_;
};

void decode(std::size_t number, const std::vector<std::size_t>& counts, Combination& values) {
  for (std::size_t axis = 0; axis < counts.size(); number /= counts[axis++])
    values[axis] = number % counts[axis];
}

}  // namespace

std::vector<Combination> cover_pairs(const std::vector<std::size_t>& counts,
                                     const std::function<bool(const Combination&)>& is_valid,
                                     std::uint64_t seed) {
  std::size_t total = 1;
  for (const std::size_t count : counts) {
    total *= count;
    if (total > most_combinations || count > 2000)
      throw base::UsageError("the lists are too long to validate; shorten them");
  }
  // Shuffled by hand, because std::shuffle differs between standard libraries.
  std::vector<std::size_t> candidates(total);
  std::iota(candidates.begin(), candidates.end(), 0);
  std::mt19937_64 random(seed);
  for (std::size_t left = total; left > 1; --left)
    std::swap(candidates[left - 1], candidates[random() % left]);

  // Greedily: first whatever brings the most new pairs, then whatever brings one fewer, and so on.
  Pairs pairs(counts);
  std::vector<Combination> chosen;
  Combination values(counts.size());
  for (std::size_t wanted = counts.size() * (counts.size() + 1) / 2; wanted > 0; --wanted) {
    std::erase_if(candidates, [&](std::size_t number) {
      decode(number, counts, values);
      const std::size_t gain = pairs.gain(values, false);
      if (gain >= wanted && is_valid(values)) {
        pairs.gain(values, true);
        chosen.push_back(values);
      }
      return gain == 0 || gain >= wanted;
    });
  }
  return chosen;
}

}  // namespace portbench::plan
