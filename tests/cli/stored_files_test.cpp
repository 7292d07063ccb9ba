#include <fmt/format.h>

#include "support/verdicts.hpp"

// Histories and folders of runs, as people name and fill them.
namespace portbench::test {
namespace {

class StoredFiles : public Program {
 protected:
  void write_times(const std::string& file, const std::string& times) const {
    folder.write(file, R"({"results": [{"command": "solve", "times": [)" + times + "]}]}");
  }

  /// Twenty nights, of which the last two are half as slow again if it `slows`. `name` has the
  /// day as {0}, and as {1} a number that is in no order.
  void write_nights(const std::string& name, double level, bool slows) const {
    for (int day = 1; day <= 20; ++day)
      write_times(fmt::format(fmt::runtime(name), day, day * 7 % 23),
                  std::to_string(level * (slows && day > 18 ? 1.5 : 1 + day % 3 * 0.002)));
  }

  /// `usual` makes the rows of 19 nights, with the day as {0}, and `last` those of the next.
  int judge_table(const std::string& header, const std::string& usual,
                  const std::string& last) const {
    std::string text = "date," + header + "\n";
    for (int day = 1; day <= 20; ++day) {
      for (const std::string& row : base::split(day < 20 ? usual : last, '\n'))
        text +=
            fmt::format(fmt::runtime((row.starts_with('T') ? "2026-03-{0:02}" : "2026-03-{0:02},") +
                                     row + "\n"),
                        day);
    }
    folder.write("history.csv", text);
    return run("trend --fail-on-recent 5 history.csv").code;
  }
};

TEST_F(StoredFiles, EachVariantOfAMatrixHasItsOwnSeries) {
  for (const std::string name :
       {"{0}/2026-03-{{0:02}}.json", "2026-03-{{0:02}}-{0}.json", "{0}_202603{{0:02}}_0200.json",
        "run-{{0}}-{0}.json", "{0}/night{{0}}.json"}) {
    for (const bool slows : {false, true}) {
      std::filesystem::remove_all(folder / "runs");
      write_nights("runs/" + fmt::format(fmt::runtime(name), "py3.9"), 2, false);
      write_nights("runs/" + fmt::format(fmt::runtime(name), "py3.12"), 1, slows);
      write_nights("runs/" + fmt::format(fmt::runtime(name), "pypy"), 1.4, false);
      EXPECT_EQ(run("trend --fail-on-recent 5 runs/*").code, slows ? 1 : 0) << name;
    }
  }
}

TEST_F(StoredFiles, UndatedOnesGoByTheDatesInTheirNamesOrAreRefused) {
  for (const auto& [name, code] : std::map<std::string, int>{{"abcde{1:02}_2026-03-{0:02}.json", 1},
                                                             {"node{1}_2026-03-{0:02}.json", 1},
                                                             {"{0:02}-03-2026.json", 2},
                                                             {"Mar-{0:02}.json", 2},
                                                             {"abcde{1:02}/times.json", 2}}) {
    std::filesystem::remove_all(folder / "runs");
    write_nights("runs/" + name, 1, true);
    EXPECT_EQ(run("trend --fail-on-recent 5 runs/*").code, code) << name;
  }
  write_nights("rotated/bench.json.{0}", 1, false);
  write_times("rotated/bench.json", "2");
  EXPECT_THAT(run("trend rotated").err, HasSubstr("bench.json does not say when it ran"));
}

TEST_F(StoredFiles, ATableShowsItsLastNightsSlowdownOrFailure) {
  for (const auto& [header, usual, last] : std::vector<std::array<std::string, 3>>{
           {"branch,ms", "T02:00,main,100\nT03:00,release,150",
            "T02:00,main,150\nT03:00,release,150"},
           {"branch,ms", "T02:00,main,100\nT03:00,pr-{0},100",
            "T02:00,main,150\nT03:00,pr-{0},100"},
           {"ms,success", "100,True", "3,False"},
           {"ms,success", "100,1", "3,0"},
           {"ms,timed_out", "100,False", "100,True"},
           {"ms,verification", "100,SUCCESSFUL", "3,UNSUCCESSFUL"},
           {"branch,name,ms", "T01:00,main,a,9\nT01:00,main,b,9\nT05:00,x{0},b,9\nT09:00,y{0},b,9",
            "T01:00,main,a,9\nT05:00,x{0},b,9\nT09:00,y{0},b,9"},
           {"ms,State", "100,COMPLETED", "3,OUT_OF_MEMORY"},
           {"ms,error", "100,", "3,segfault"},
           {"a_ms,b_ms", "100,7", "timeout,7"},
           {"elapsed,max_rss_kb", "0:50.20,9", "1:15.20,9"},
           {"elapsed,max_rss_kb", "23:00:00,9", "1-11:00:00,9"},
           {"real,max_rss_kb", "0m50.2s,9", "1m15.2s,9"},
           {"parse,b_ms", "500 ns/iter (+/- 12),9", "750 ns/iter (+/- 1),9"},
           {"parse,b_ms", "50 \u00B1 2 ms,9", "75 \u00B1 1 ms,9"},
           {"iteration_ms,b_ms", "100,9", "150,9"},
           {"startup_ms,b_ms", "100,9", "150,9"},
           {"iterations/s,b_ms", "100,9", "66,9"},
           {"real_time,cpu_time,time_unit", "900,900,us", "1.4,1.4,ms"},
           {"sample_measured_value,unit,iteration_count", "1000,ns,10", "1000,ns,5"}}) {
    EXPECT_EQ(judge_table(header, usual, usual), 0) << usual;
    EXPECT_EQ(judge_table(header, usual, last), 1) << last;
  }
  EXPECT_EQ(
      judge_table("Threads,Score,Score Error (99.9%),Unit", "1,100,2.5,ops/s", "1,100,NaN,ops/s"),
      0);
}

TEST_F(StoredFiles, ABenchmarkThatMainNeverHadIsNotMissing) {
  EXPECT_EQ(judge_table("branch,name,ms", "T09:00,main,a,9",
                        "T01:00,pr,a,9\nT01:00,pr,b,9\nT09:00,main,a,9"),
            0);
}

TEST_F(StoredFiles, CompareDoesNotPassACaseThatSomeRepeatsLack) {
  const std::string one = R"({"command": "a", "times": [1]})";
  const std::string both = one + R"(, {"command": "b", "times": [1]})";
  for (const int k : {1, 2, 3}) {
    folder.write(fmt::format("base/{}.json", k), R"({"results": [)" + both + "]}");
    folder.write(fmt::format("new/{}.json", k), R"({"results": [)" + (k == 2 ? one : both) + "]}");
  }
  EXPECT_EQ(run("compare base new").code, 5);
  EXPECT_EQ(run("compare base base/1.json").code, 0);
}

TEST_F(StoredFiles, RepetitionsMinutesApartAreOneRun) {
  const auto burst = [](const char* value) {
    std::string rows = fmt::format("T02:00,{}", value);
    for (int minute = 1; minute < 10; ++minute) rows += fmt::format("\nT02:0{},{}", minute, value);
    return rows;
  };
  EXPECT_EQ(judge_table("ms", burst("100"), burst("150")), 1);
}

TEST_F(StoredFiles, CompareTakesOnlyCountedFilesForRepeats) {
  const auto compare = [&](const std::vector<std::string>& names) {
    for (double level = 1; const std::string& name : names) {
      write_times(names[0] + "-base/" + name + ".json", std::to_string(level));
      write_times(names[0] + "-new/" + name + ".json", std::to_string(level == 1 ? 2 : level));
      level *= 3;
    }
    return verdicts_of(run(fmt::format("compare --format json {0}-base {0}-new", names[0])));
  };
  EXPECT_EQ(compare({"small", "medium", "large"})["small/solve"], "slower");
  EXPECT_EQ(compare({"threads-1", "threads-2", "threads-4"})["threads-1/solve"], "slower");
  EXPECT_EQ(compare({"run1", "run2", "run3"}).size(), 1);
  EXPECT_EQ(compare({"a", "b", "c"}).size(), 1);
}

TEST_F(StoredFiles, CompareDoesNotPassASlowTail) {
  write_times("base.json", "1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1");
  write_times("pause.json", "1, 1, 1, 1, 20, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1");
  write_times("tail.json", "1, 1, 1, 1, 20, 1, 1, 1, 1, 20, 1, 1, 1, 1, 20");
  EXPECT_EQ(run("compare base.json pause.json").code, 0);
  EXPECT_EQ(run("compare base.json tail.json").code, 5);
}

}  // namespace
}  // namespace portbench::test
