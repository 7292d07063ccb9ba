#pragma once

#include <fmt/format.h>

#include "support/verdicts.hpp"

namespace portbench::test {

/// A revision's "speed" is a number in a file, so no real clock decides a test.
class InRepository : public Program {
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

 private:
  int changes_ = 0;
};

}  // namespace portbench::test
