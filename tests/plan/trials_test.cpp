#include <set>

#include "portbench/measure/validation.hpp"
#include "support/fixtures.hpp"

namespace portbench::test {
namespace {

plan::Plan validation_for(const std::string& text, plan::Validation depth = {}) {
  return plan::make_validation_plan(plan::Request({flags(text)}), catalog(), example_machine(),
                                    depth);
}

/// Every pair of rank, layout, traits and type among a kernel's cases that run.
std::set<std::string> pairs_in(const plan::Plan& plan) {
  std::set<std::string> pairs;
  for (const plan::PlannedCase& planned : cases_of(plan)) {
    const bench::Case& spec = planned.spec;
    if (planned.fate != plan::PlannedCase::Fate::run || !spec.rank) continue;
    const std::array values{std::to_string(*spec.rank), spec.layout, base::join(spec.traits, "+"),
                            spec.type};
    for (std::size_t a = 0; a < values.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b)
        pairs.insert(base::join({spec.kernel, values[a], values[b]}, " "));
    }
  }
  return pairs;
}

TEST(Validation, CoversEveryPairThatRunCouldTake) {
  const auto covered = pairs_in(validation_for("backend=openmp"));
  const auto possible = pairs_in(plan_for(
      "backend=openmp kernel=all type=f32,f64,i32,u8 layout=left,right,stride rank=0,1,2,3,4,5,6,7 "
      "traits=none,unmanaged,random_access,atomic,restrict,aligned size=1000"));
  ASSERT_GT(possible.size(), 1000);
  for (const std::string& pair : possible) EXPECT_TRUE(covered.contains(pair)) << pair;
}

TEST(Validation, TriesEmptyThinMisalignedAndSpecial) {
  const std::vector<std::string> ids = ids_of(validation_for("backend=serial kernel=dot"));
  for (const char* part : {"extents=0", "extents=1/", "extents=33", "x1x10007", "offset=3:0:2",
                           "values=special", "cblas"}) {
    EXPECT_THAT(ids, testing::Contains(HasSubstr(part)));
  }
}

TEST(Validation, DeepGoesPast32BitsWhereMemoryAllows) {
  std::vector<plan::PlannedCase::Fate> fates;
  for (const auto& planned :
       cases_of(validation_for("backend=serial kernel=copy,triad impl=tuned", {.deep = true}))) {
    if (planned.spec.elements() > std::int64_t{1} << 32U) fates.push_back(planned.fate);
  }
  EXPECT_THAT(fates, ElementsAre(plan::PlannedCase::Fate::run, plan::PlannedCase::Fate::skip));
}

TEST(Validation, TheRepeatCommandSelectsJustItsCase) {
  const plan::Plan plan = validation_for("backend=serial");
  for (std::size_t n = 0; n < plan.groups.size(); n += 13) {
    const bench::Case& spec = plan.groups[n].cases.back().spec;
    const auto words =
        base::split(measure::repeat_command(plan.groups[n], spec, plan.settings, "portbench"), ' ');
    std::string text;
    for (std::size_t w = 2; w < words.size(); w += 2)
      text += base::join({" ", words[w].substr(2), "=", words[w + 1]}, "");
    EXPECT_THAT(ids_of(validation_for(text)), ElementsAre(spec.id)) << text;
  }
}

TEST(SelfTest, FailsOnAFaultThatIsMissedAndOnAFalseAlarm) {
  using results::Status;
  results::Result result{.self_test = results::SelfTest{}};
  const plan::Group planted{.planted = {bench::Fault::Kind::tail}};
  measure::record_trial(result, planted, {.status = Status::wrong}, {});
  measure::record_trial(result, planted, {.status = Status::passed}, {});
  measure::record_trial(result, {}, {.status = Status::passed}, {});
  measure::record_trial(result, {}, {.status = Status::wrong}, {});
  EXPECT_EQ(result.self_test->planted, 2);
  EXPECT_EQ(result.self_test->caught, 1);
  ASSERT_EQ(result.cases.size(), 3);
  EXPECT_EQ(result.cases[0].status, Status::passed);
  EXPECT_THAT(result.cases[1].repeat, HasSubstr("--inject-fault tail"));
  EXPECT_EQ(result.cases[2].status, Status::wrong);
}

}  // namespace
}  // namespace portbench::test
