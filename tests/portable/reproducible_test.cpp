#include "portbench/kernels/conformance/reproducible.hpp"

#include <cfenv>
#include <set>

#include "portable/stream_model.hpp"

namespace portbench::test {
namespace {

using kernels::conformance::reproducible_sum_of;

TEST(ReproducibleDot, IgnoresTheProgramsRoundingMode) {
  const View<double, 1> x("x", {1});
  x(0) = 0.1;
  const double nearest = reproducible_dot(Serial(), x);
  for (const int mode : {FE_UPWARD, FE_DOWNWARD}) {
    std::fesetround(mode);
    EXPECT_EQ(reproducible_dot(Serial(), x), nearest);
    EXPECT_EQ(std::fegetround(), mode);
  }
  std::fesetround(FE_TONEAREST);
}

TEST(ReproducibleDot, GivesOneAnswerForAnyThreadCountAndOrder) {
  Random random(3);
  const View<float, 1> x("x", {100'003});
  for (Index i = 0; i < x.size(); ++i)
    x(i) = std::ldexp(static_cast<float>(draw(random, -9'999'999, 9'999'999)),
                      static_cast<int>(draw(random, -20, 0)));
  std::set<double> plain;
  std::set<double> reproducible;
  for (const int threads : {1, 2, 3, 7}) {
    std::shuffle(x.data(), x.data() + x.size(), random);
    plain.insert(dot(OpenMP(threads), x));
    reproducible.insert(reproducible_dot(OpenMP(threads), x));
  }
  EXPECT_GT(plain.size(), 1);
  ASSERT_EQ(reproducible.size(), 1);
  EXPECT_NEAR(*reproducible.begin() / *plain.begin(), 1, 1e-13);
}

/// Stretches of terms with all 53 bits. Each stretch has its own size, sign and range.
std::vector<double> stretches_of_terms(Random& random) {
  std::vector<double> terms;
  for (int stretch = 0; stretch < 6; ++stretch) {
    const Index top = draw(random, -1100, 969);
    const Index range = Index{1} << draw(random, 0, 10);
    const bool has_both_signs = draw(random, 0, 1) == 1;
    for (Index left = draw(random, 1, 2500); left > 0; --left) {
      const auto digits = static_cast<double>(draw(random, Index{1} << 52U, (Index{1} << 53U) - 1));
      terms.push_back(std::ldexp(has_both_signs && draw(random, 0, 1) == 1 ? -digits : digits,
                                 static_cast<int>(top - draw(random, 0, range - 1))));
    }
  }
  return terms;
}

TEST(ReproducibleDot, LosesNoBitWhereTheSizeOfTheTermsJumps) {
  const double least = std::numeric_limits<double>::denorm_min();
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    std::vector<double> terms = stretches_of_terms(random);
    std::vector<double> opposites = terms;
    for (double& term : opposites) term = -term;
    if (seed % 2 == 0) std::ranges::shuffle(opposites, random);
    terms.push_back(least);
    terms.insert(terms.end(), opposites.begin(), opposites.end());
    ASSERT_EQ(reproducible_sum_of(Serial(), terms), least) << "seed " << seed;
  }
}

TEST(ReproducibleDot, ATinySquareAnywhereBreaksATie) {
  for (const int exponent : {-30, -45, -100, -200, -537}) {
    for (const Index place : {3, 1023, 1024, 2999}) {
      const View<double, 1> x("x", {3000});
      x(0) = 1;
      x(1) = x(2) = 0x1p-27;
      ASSERT_EQ(reproducible_dot(Serial(), x), 1);
      x(place) = std::ldexp(1, exponent);
      EXPECT_EQ(reproducible_dot(Serial(), x), 1 + 0x1p-52) << exponent << " at " << place;
    }
  }
}

}  // namespace
}  // namespace portbench::test
