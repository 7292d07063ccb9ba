// One step of the solver as a whole program. It counts its runs in a file beside itself.
#include <cstdio>
#include <string>

#include "solver.hpp"

int main(int /*argc*/, char** argv) {
  std::FILE* const runs = std::fopen((std::string(argv[0]) + ".runs").c_str(), "a");
  if (runs == nullptr) return 1;
  const long step = std::ftell(runs);
  std::fputc('.', runs);
  std::fclose(runs);
  double middle = 0;
  for (int field = 0; field < 8; ++field) middle += solve(step);
  return middle > 0 ? 0 : 1;
}
