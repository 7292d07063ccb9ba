#include "portbench/trend/history.hpp"

#include <fmt/format.h>

#include "support/fixtures.hpp"

namespace portbench::test {
namespace {

/// The first series, oldest first.
std::string read(const std::string& text) {
  trend::History history;
  trend::read_table(text, {}, 0, history);
  trend::arrange(history, {});
  const trend::Series& series = history.series.at(0);
  std::string found = series.id;
  for (const trend::Point& point : series.points)
    found += fmt::format(" {}={}", point.when->commit, point.value);
  return found;
}

TEST(HistoryCsv, ReadsTheSameHoweverASpreadsheetSavesIt) {
  for (const char* text : {
           "time,commit,rate\n2026-01-13T09:00:00Z,a1,999.5\n2026-02-01T08:00:00Z,b2,1200\n",
           "\xEF\xBB\xBFTime,Commit,rate\r\n2026-01-13 09:00,a1,999.5\r\n,,\r\n2026-02-01 "
           "08:00,b2,\"1,200.0\"",
           "sep=;\ntime;commit;rate;\n13.01.2026 09:00;a1;999,5;\n01.02.2026 08:00;b2;1.200,0;\n",
           "Nightly runs\n\nrate\tcommit\tdate\r1200\tb2\t2/1/2026 8:00 AM\r999.5\ta1\t1/13/2026 "
           "9:00 PM\r",
           ",time,commit,note,rate\n0,13/01/26,a1,\"two\nlines, "
           "\"\"quoted\"\"\",999.5\n1,14/01/26,x,,N/A\n2,01/02/26,b2,,1.2E+03\n",
           "time;commit;rate\n46035,375;a1;999,5\n46054,333;b2;1\u202F200\n",
           "time,commit,rate\n2026-02-01T09:00:00+02:00,a1,999.5\n2026-02-01T08:00:00.5Z,b2,1200\n",
           "time,commit,rate\n2026-02-01,b2,1200\n2026-02-01,a1,999.5\n2026-01-01,x,\n",
       }) {
    EXPECT_EQ(read(text), "rate a1=999.5 b2=1200") << text;
  }
}

TEST(HistoryCsv, RefusesWhatItWouldHaveToGuess) {
  const std::string head = "time,commit,rate\n";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {head + "01/02/2026,a,1\n02/01/2026,b,2\n",
            "line 2: '01/02/2026' may give the day or the month first"},
           {"time;commit;rate\n1;a;999\n2;b;1.200\n", "decimals or thousands"},
           {head + "1,a,1\n2,b,1,5\n", "line 3 has 4 fields"},
           {head + "1,a,1\n2,b,2\n3,c,fast\n", "line 4: 'fast'"},
           {head + "2026-01-01,a,1\n2026-02-30,b,2\n", "line 3: '2026-02-30' is not a time"},
           {head + "1,1.23E+45,1\n", "turned a commit into the number"},
           {head + "1,\"a,1\n", "never closed"},
           {head + "1,caf\xE9,1\n", "line 2 is not text in UTF-8"},
           {"time,commit,rate,other\n1,a,1000,2\n2,b,10", "line 3 stops in the middle"},
           {head, "no rows"},

           {"when,rate\n1,2\n", "the column date or time"},
           {"time,commit,note\n1,a,text\n", "no column of numbers"}}) {
    EXPECT_THAT(complaint([&text = text] { read(text); }), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace portbench::test
