#include "support/repository.hpp"

namespace portbench::test {
namespace {

class History : public InRepository {
 protected:
  Finished portbench(const std::string& arguments, const std::string& before = "") const {
    return in_repository(
        fmt::format("{} '{}' {} --harness command --metric '([0-9.]+)' --program 'cat built' "
                    "--budget 0.05 --format json "
                    "--builds '{}' --build 'git rev-parse HEAD >>../count; test -s cost || echo no "
                    "cost here; grep . cost >built'",
                    before, PORTBENCH_EXECUTABLE, arguments, (folder / "builds").string()));
  }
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

TEST_F(History, BisectAsksWhetherAFigureThatFellIsARate) {
  const auto ids = commit({"10", "10", "5"});
  EXPECT_EQ(portbench("bisect " + ids[0] + " HEAD").code, 2);
  EXPECT_EQ(json_of(portbench("bisect --higher-is-better " + ids[0] + " HEAD"))["culprit"], ids[2]);
}

TEST_F(History, BisectNamesTheSlowdownThatIsStillThere) {
  const auto ids = commit({"1", "5", "5", "1", "2"});
  EXPECT_EQ(json_of(portbench("bisect " + ids[0] + " HEAD"))["culprit"], ids[4]);
}

TEST_F(History, BisectNamesTheMergeThatDroppedAGain) {
  commit({"10", "10"});
  in_repository("git checkout -qb side");
  const std::string good = commit({"5"}).front();
  in_repository("git checkout -q -");
  commit({"10", "10"});
  const Finished merge = in_repository("git merge -q -s ours -m Merge side && git rev-parse HEAD");
  commit({"10"});
  EXPECT_EQ(json_of(portbench("bisect " + good + " HEAD"))["culprit"], base::trim(merge.out));
}

TEST_F(History, BisectStepsAroundACommitThatCannotBeCheckedOut) {
  const auto ids = commit({"10", "10"});
  in_repository(
      "printf '[submodule \"x\"]\\npath = x\\nurl = ../gone\\n' >.gitmodules && git add . && "
      "git update-index --add --cacheinfo 160000," +
      std::string(40, '1') +
      ",x && git commit -qm Broken && "
      "git rm -q --cached x && git rm -q .gitmodules");
  const auto later = commit({"10", "12"});
  EXPECT_EQ(json_of(portbench("bisect " + ids[0] + " HEAD"))["culprit"], later[1]);
}

TEST_F(History, BuildsAgainWhenTheToolsChangeOrAFileIsLost) {
  commit({"10", "10"});
  const auto builds = [&](const std::string& before) {
    EXPECT_EQ(portbench("gate --revisions HEAD~ HEAD", before).code, 0) << before;
    return std::ranges::count(folder.read("builds/count"), '\n');
  };
  const std::string compiler = folder.write("cc", "#!/bin/sh\necho 1\n");
  EXPECT_EQ(builds(""), 2);
  EXPECT_EQ(builds("rm ../builds/*/built; chmod a-w ../builds/*/;"), 4);
  EXPECT_EQ(builds("CXXFLAGS=-O0"), 6);
  EXPECT_EQ(builds("chmod +x ../cc; CXX=" + compiler), 8);
  EXPECT_EQ(builds("CXX=" + compiler), 8);
  EXPECT_EQ(builds("echo echo 2 >>../cc; CXX=" + compiler), 10);
  EXPECT_EQ(builds("CXXFLAGS=-O1"), 12);
  EXPECT_EQ(builds("CXXFLAGS=-O2"), 14);
  EXPECT_EQ(shell("ls builds/*.built | wc -l").out, "12\n");
}

TEST_F(History, RefusesToTimeOneFileAgainstItself) {
  in_repository(
      "mkdir ../bin; printf '#!/bin/sh\\necho 1\\n' >solver; chmod +x solver; git add solver");
  commit({"10", "12"});
  const auto gate = [&](const std::string& rest) {
    return in_repository("PATH=$PWD/../bin:$PATH '" PORTBENCH_EXECUTABLE
                         "' gate --harness command --builds ../builds --revisions " +
                         rest);
  };
  EXPECT_THAT(gate("HEAD~ HEAD --program solver --build \"cp solver $PWD/../bin\"").err,
              HasSubstr("the one file"));
  EXPECT_THAT(gate("HEAD~ HEAD --program $PWD/solver --build true").err, HasSubstr("the one file"));
  EXPECT_THAT(gate("HEAD HEAD --program ./solver --build true").err,
              HasSubstr("no change to gate"));
  EXPECT_THAT(gate("HEAD~ HEAD --program ./solver --build 'sleep 1000' --timeout 1").err,
              HasSubstr("--build-timeout"));
}

TEST_F(History, FetchesWhatAShallowSubmoduleLacks) {
  const auto ids = commit({"10", "15"});
  const std::string allow =
      "export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=protocol.file.allow GIT_CONFIG_VALUE_0=always; ";
  ASSERT_EQ(in_repository(
                allow +
                "git clone -q . ../part && git submodule -q add file://$PWD/../part part && ln -sf "
                "part/cost cost && "
                "git -C part checkout -q HEAD~ && git commit -qam Use && git -C part checkout -q " +
                ids[1] +
                " && git commit -qam Bump && "
                "git clone -q --recurse-submodules --shallow-submodules file://$PWD ../clone")
                .code,
            0);
  const Finished finished = portbench("gate --revisions HEAD~ HEAD", allow + "cd ../clone &&");
  EXPECT_EQ(finished.code, 1) << finished.err;
}

}  // namespace
}  // namespace portbench::test
