#include "portbench/cluster/mpi_library.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include "portbench/base/text.hpp"

namespace portbench::cluster {
namespace {

static_assert(std::endian::native == std::endian::little, "see MpiHandle");

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

/// Hydra and Slurm's pmi2 speak PMI, and Cray has launchers of its own. Open MPI speaks PMIx.
bool is_launched_for_mpich() {
  return !is_set("OMPI_COMM_WORLD_SIZE") &&
         std::ranges::any_of(std::array{"PMI_RANK", "PMI_ID", "PALS_RANKID", "CRAY_MPICH_DIR"},
                             is_set);
}

MpiLibrary load_mpi() {
  std::vector<std::string> names{"libmpi.so.12", "libmpich.so.12", "libmpi_cray.so.12",
                                 "libmpi_gnu.so.12"};
  names.insert(is_launched_for_mpich() ? names.end() : names.begin(), "libmpi.so.40");
  const bench::SharedLibrary code(
      names, "PORTBENCH_MPI", "MPI_Iallgatherv",
      "--mpi needs the library of Open MPI (libmpi.so.40) or of an MPICH (libmpi.so.12): install "
      "one, load its module",
      bench::SharedLibrary::Symbols::global);
  if (!code.has("ompi_mpi_comm_world"))
    return {code,        0x4400'0000, 0x1C00'0000, 1, 0x4C00'010D,
            0x4C00'0405, 0x4C00'083A, 0x5800'0002, 1};
  const auto handle = [&](const std::string& name) {
    return reinterpret_cast<MpiHandle>(code.address_of("ompi_mpi_" + name));
  };
  return {code,          handle("comm_world"), handle("info_null"), 0, handle("byte"),
          handle("int"), handle("int64_t"),    handle("op_min"),    0};
}

}  // namespace

const MpiLibrary& MpiLibrary::get() {
  static const MpiLibrary library = load_mpi();
  return library;
}

// mpirun may itself run in a step of Slurm, so Slurm's count comes last.
std::optional<int> launched_ranks() {
  for (const char* variable :
       {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PALS_LOCAL_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* const text = std::getenv(variable);
    const std::optional<double> count = base::to_number(text != nullptr ? text : "");
    if (count >= 1 && count <= INT32_MAX) return static_cast<int>(*count);
  }
  return std::nullopt;
}

}  // namespace portbench::cluster
