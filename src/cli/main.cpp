#include "portbench/cli/program.hpp"
#include "portbench/kernels/catalog.hpp"

int main(int argc, char** argv) {
  return portbench::cli::run_program(argc, argv, portbench::kernels::builtin_catalog());
}
