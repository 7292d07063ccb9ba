#include <nlohmann/json.hpp>
#include <random>

#include "portbench/judge/judgement.hpp"
#include "support/fixtures.hpp"

namespace portbench::test {
namespace {

using judge::State;

TEST(Judgement, AnEntryStartsWithoutEvidenceAndNothingIsNoPass) {
  EXPECT_EQ(judge::Judgement{.entries = {{}}}.exit_code(), judge::ExitCode::inconclusive);
  EXPECT_EQ(judge::Judgement{}.exit_code(), judge::ExitCode::inconclusive);
}

TEST(Judgement, APassNeedsMostEntriesDecidedAndNoneDoubtful) {
  const auto heading_for = [](std::initializer_list<State> states) {
    judge::Judgement judgement;
    for (const State state : states) judgement.entries.push_back({.state = state});
    return judgement.heading();
  };
  EXPECT_EQ(heading_for({State::passed, State::noisy, State::passed}),
            "Passed: 1 noisy, 2 passed.");
  EXPECT_EQ(heading_for({State::passed, State::noisy}), "Cannot tell: 1 noisy, 1 passed.");
  EXPECT_EQ(heading_for({State::passed, State::doubtful, State::passed}),
            "Cannot tell: 1 noisy, 2 passed.");
  EXPECT_EQ(heading_for({State::passed, State::not_asked}), "Passed: 1 passed, 1 not asked.");
}

TEST(Judgement, TheHeadingTheExitCodeTheJsonAndTheJUnitAlwaysAgree) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 2000; ++trial) {
    judge::Judgement judgement{{random() % 2 == 0, random() % 2 == 0, random() % 2 == 0}};
    for (auto count = random() % 4; count > 0; --count)
      judgement.entries.push_back({.state = static_cast<State>(random() % 9)});
    const bool passes = judgement.exit_code() == judge::ExitCode::passed;
    const std::string heading = judgement.heading();
    ASSERT_EQ(heading.starts_with("Passed") || heading.starts_with("Cannot tell"), passes)
        << heading;
    ASSERT_EQ(judgement.json(base::Json::object())["passed"], passes);
    ASSERT_EQ(judgement.junit().find(R"(failures="0" errors="0")") != std::string::npos, passes);
  }
}

TEST(Judgement, ItsJUnitHoldsOnlyWhatXmlAllows) {
  EXPECT_THAT(judge::Judgement{.entries = {{.name = "a\uFFFE\xFF\x01<"}}}.junit(),
              HasSubstr("name=\"a\uFFFD &lt;\""));
}

}  // namespace

}  // namespace portbench::test
