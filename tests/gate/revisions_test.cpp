#include <fmt/format.h>

#include "support/verdicts.hpp"

// A revision's "speed" is a number in a file, so no real clock decides a test.
namespace portbench::test {
namespace {

class History : public Program {
 protected:
  void SetUp() override {
    ASSERT_EQ(in_repository("git init -q . && git config user.name tester && git config user.email "
                            "tester@example.com")
                  .code,
              0);
  }

  Finished in_repository(const std::string& line) const {
    return shell("(mkdir -p project && cd project && " + line + ")");
  }

  /// A commit for each cost. One that is empty does not build.
  std::vector<std::string> commit(const std::vector<std::string>& costs) {
    std::vector<std::string> ids;
    ids.reserve(costs.size());
    for (const std::string& cost : costs) {
      ids.emplace_back(
          base::trim(in_repository(fmt::format("printf '{}' >cost && git add cost && git commit -q "
                                               "--allow-empty -m 'Change {}' && git rev-parse HEAD",
                                               cost, ++changes_))
                         .out));
    }
    return ids;
  }

  Finished portbench(const std::string& arguments, const std::string& before = "") const {
    return in_repository(
        fmt::format("{} '{}' {} --harness command --metric '([0-9.]+)' --program 'cat built' "
                    "--budget 0.05 --format json "
                    "--builds '{}' --build 'git rev-parse HEAD >>../count; test -s cost || echo no "
                    "cost here; grep . cost >built'",
                    before, PORTBENCH_EXECUTABLE, arguments, (folder / "builds").string()));
  }

 private:
  int changes_ = 0;
};

TEST_F(History, GatesTwoRevisionsAndLeavesTheRepositoryAlone) {
  const auto ids = commit({"10", "12"});
  const std::string state = "find . -type f | sort | xargs cksum";
  const std::string before =
      in_repository("echo 99 >cost && git add cost && echo 98 >cost && " + state).out;
  for (int again = 0; again < 2; ++again) {
    const Finished finished = portbench("gate --revisions HEAD~ HEAD",
                                        "GIT_DIR=$PWD/.git GIT_INDEX_FILE=$PWD/.git/index");
    ASSERT_EQ(finished.code, 1) << finished.err;
    EXPECT_DOUBLE_EQ(json_of(finished)["cases"][0]["ratio"], 1.2);
    EXPECT_EQ(json_of(finished)["new_commit"], ids[1]);
    EXPECT_THAT(finished.err, HasSubstr("uncommitted changes"));
  }
  EXPECT_EQ(in_repository(state).out, before);
  EXPECT_EQ(folder.read("builds/count"), ids[0] + "\n" + ids[1] + "\n") << "each is built once";
}

TEST_F(History, NamesAMissingRevisionAndAProgramThatWasNotBuilt) {
  commit({"10", "10"});
  const std::string gate =
      "'" PORTBENCH_EXECUTABLE "' gate --harness gbench --builds ../builds --revisions HEAD~ ";
  const std::string rest = " --build 'mkdir -p out/bin && touch out/bin/bench' --program out/bench";
  EXPECT_THAT(in_repository(gate + rest).err, HasSubstr("--revisions takes 2 values"));
  const Finished finished = in_repository(gate + "HEAD" + rest);
  EXPECT_EQ(finished.code, 4);
  EXPECT_THAT(finished.err, HasSubstr("made no such file; did you mean out/bin/bench?"));
}

TEST_F(History, ShowsAFailedBuildsLogAndWhatAShallowCloneLacks) {
  commit({"10", "10", ""});
  const Finished failed = portbench("gate --revisions HEAD~ HEAD");
  EXPECT_EQ(failed.code, 4);
  EXPECT_THAT(failed.err, HasSubstr("no cost here"));
  const Finished shallow =
      portbench("gate --revisions HEAD~ HEAD",
                "git clone -q --depth 1 file://$PWD ../clone && cd ../clone &&");
  EXPECT_EQ(shallow.code, 2);
  EXPECT_THAT(shallow.err, HasSubstr("git fetch --unshallow"));
}

TEST_F(History, BuildsWithSubmodules) {
  commit({"10"});
  ASSERT_EQ(
      in_repository("git clone -q . ../part && git -c protocol.file.allow=always submodule -q add "
                    "../part part && "
                    "rm -rf ../part && ln -sf part/cost cost && git commit -qam 'Use a submodule'")
          .code,
      0);
  const Finished finished = portbench("gate --revisions HEAD~ HEAD");
  EXPECT_EQ(finished.code, 0) << finished.err;
}

TEST_F(History, BisectNamesTheCommitAndStepsAroundThoseThatDoNotBuild) {
  const auto ids = commit({"10", "10", "10", "", "", "10", "11", "11", "11"});
  const Finished finished = portbench("bisect " + ids[0] + " HEAD");
  EXPECT_EQ(finished.code, 1) << finished.err;
  EXPECT_EQ(json_of(finished)["culprit"], ids[6]);
  EXPECT_DOUBLE_EQ(json_of(finished)["ratio"], 1.1);
  EXPECT_EQ(portbench("bisect " + ids[0] + " " + ids[5]).code, 0);
  EXPECT_EQ(portbench("bisect HEAD " + ids[0]).code, 2);
}

TEST_F(History, BisectGivesARangeWhereItCannotName) {
  const auto ids = commit({"10", "10", "", "11", "11"});
  const Finished finished = portbench("bisect " + ids[0] + " HEAD");
  EXPECT_EQ(finished.code, 5);
  EXPECT_TRUE(json_of(finished)["culprit"].is_null());
  EXPECT_EQ(json_of(finished)["suspects"], nlohmann::json({ids[2], ids[3]}));
}

TEST_F(History, BisectFollowsFirstParents) {
  const auto ids = commit({"10", "10"});
  in_repository("git checkout -qb side");
  commit({"12", "12"});
  const Finished merge = in_repository(
      "git checkout -q - && git merge -q --no-ff -m Merge side && git rev-parse HEAD");
  commit({"12"});
  EXPECT_EQ(json_of(portbench("bisect " + ids[0] + " HEAD"))["culprit"], base::trim(merge.out));
}

}  // namespace
}  // namespace portbench::test
