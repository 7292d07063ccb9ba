#include "portbench/cluster/mpi.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <climits>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <thread>

#include "portbench/base/errors.hpp"
#include "portbench/base/interrupt.hpp"
#include "portbench/base/text.hpp"
#include "portbench/bench/shared_library.hpp"
#include "portbench/machine/machine.hpp"

namespace portbench::cluster {
namespace {

/// One of the two binary interfaces, with the constants that portbench needs: that of Open MPI 3 to
/// 5, or that of MPICH, which Intel MPI, Cray MPICH and MVAPICH share.
struct MpiLibrary {
  bench::SharedLibrary code;
  MpiHandle world;
  MpiHandle no_status;
  MpiHandle byte;
  MpiHandle int32;
  MpiHandle int64;
  MpiHandle minimum;
  MpiHandle sum;
};

static_assert(std::endian::native == std::endian::little, "see MpiHandle");

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

/// Hydra and Slurm's pmi2 speak PMI, and Cray has launchers of its own. Open MPI speaks PMIx.
bool is_launched_for_mpich() {
  return !is_set("OMPI_COMM_WORLD_SIZE") &&
         std::ranges::any_of(std::array{"PMI_RANK", "PMI_ID", "PALS_RANKID", "CRAY_MPICH_DIR"},
                             is_set);
}

/// Of the family that launched this process, or the file that PORTBENCH_MPI names. Throws
/// Unavailable.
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
    return {code, 0x4400'0000, 1, 0x4C00'010D, 0x4C00'0405, 0x4C00'083A, 0x5800'0002, 0x5800'0003};
  const auto handle = [&](const std::string& name) {
    return reinterpret_cast<MpiHandle>(code.address_of("ompi_mpi_" + name));
  };
  return {code,
          handle("comm_world"),
          0,
          handle("byte"),
          handle("int"),
          handle("int64_t"),
          handle("op_min"),
          handle("op_sum")};
}

const MpiLibrary& mpi() {
  static const MpiLibrary library = load_mpi();
  return library;
}

/// How many ranks the launcher says it has started, if it says. mpirun may itself run in a step of
/// Slurm, so Slurm's count comes last.
std::optional<int> launched_ranks() {
  for (const char* variable :
       {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PALS_LOCAL_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* const text = std::getenv(variable);
    const std::optional<double> count = base::to_number(text != nullptr ? text : "");
    if (count >= 1 && count <= INT32_MAX) return static_cast<int>(*count);
  }
  return std::nullopt;
}

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  if (mpi().code.function<int(Arguments...)>(name)(arguments...) != 0)
    throw base::RunError(std::string(name) + " failed");
}

/// For a function that gives its answer through its last parameter.
template <class Answer, class... Arguments>
Answer ask(const char* name, Arguments... arguments) {
  Answer answer = 0;
  call(name, arguments..., &answer);
  return answer;
}

/// MPI's own waits spin.
template <class... Arguments>
void call_and_sleep(const char* name, Arguments... arguments) {
  auto request = ask<MpiHandle>(name, arguments...);
  for (int done = 0, naps = 0; call("MPI_Test", &request, &done, mpi().no_status), done == 0;
       ++naps) {
    base::throw_if_interrupted();
    nap(naps);
  }
}

std::vector<std::shared_ptr<void>> abandoned;

}  // namespace

void nap(int naps_so_far) {
  std::this_thread::sleep_for(std::chrono::microseconds(naps_so_far < 50 ? 50 : 1000));
}

Communicator Communicator::start() {
  // With it, Cray's MPICH aborts unless its GPU library is linked in. All our buffers are the
  // host's.
  if (is_set("MPICH_GPU_SUPPORT_ENABLED")) setenv("MPICH_GPU_SUPPORT_ENABLED", "0", 1);
  constexpr int one_thread_at_a_time = 2;
  ask<int>("MPI_Init_thread", static_cast<int*>(nullptr), static_cast<char***>(nullptr),
           one_thread_at_a_time);
  const Communicator world(mpi().world);
  // A library of the other family does not find the launcher, and makes each rank a world of one.
  if (const std::optional<int> launched = launched_ranks(); world.size() < launched) {
    throw base::RunError(fmt::format(
        "the launcher started {} ranks, and {} sees {}; name the launcher's own MPI library with "
        "PORTBENCH_MPI, or choose srun's --mpi to suit it",
        *launched, mpi().code.file_name(), world.size()));
  }
  return world;
}

void Communicator::finish() { call("MPI_Finalize"); }

void Communicator::abandon(std::shared_ptr<void> buffers) {
  abandoned.push_back(std::move(buffers));
}
bool Communicator::has_abandoned() { return !abandoned.empty(); }

int Communicator::rank() const { return ask<int>("MPI_Comm_rank", handle_); }
int Communicator::size() const { return ask<int>("MPI_Comm_size", handle_); }

Communicator Communicator::node() const {
  // MPI_Comm_split_type hangs in Open MPI 4.1 under PMIX_MCA_gds=hash, which containers often set.
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  const std::vector<std::string> nodes = gather(machine::host_name() + boot, To::all);
  const auto first = static_cast<int>(std::ranges::find(nodes, nodes[rank()]) - nodes.begin());
  return Communicator(ask<MpiHandle>("MPI_Comm_split", handle_, first, rank()));
}

std::int64_t Communicator::least(std::int64_t value) const {
  std::int64_t least = 0;
  call_and_sleep("MPI_Iallreduce", &value, &least, 1, mpi().int64, mpi().minimum, handle_);
  return least;
}

std::vector<std::string> Communicator::gather(const std::string& text, To receivers) const {
  const MpiHandle integer = mpi().int32;
  const MpiHandle byte = mpi().byte;
  const auto length = static_cast<int>(text.size());
  std::vector<int> lengths(size());
  call_and_sleep("MPI_Iallgather", &length, 1, integer, lengths.data(), 1, integer, handle_);
  const std::int64_t total = std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0});
  if (total > INT_MAX)
    throw base::RunError("the ranks' results are too large for one file; add --per-node");
  std::vector<int> starts(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);

  const bool receives = receivers == To::all || rank() == 0;
  std::string all(receives ? total : 0, '\0');
  if (receivers == To::all) {
    call_and_sleep("MPI_Iallgatherv", text.data(), length, byte, all.data(), lengths.data(),
                   starts.data(), byte, handle_);
  } else {
    call_and_sleep("MPI_Igatherv", text.data(), length, byte, all.data(), lengths.data(),
                   starts.data(), byte, 0, handle_);
  }
  std::vector<std::string> texts;
  for (std::size_t from = 0; receives && from < lengths.size(); ++from)
    texts.push_back(all.substr(starts[from], lengths[from]));
  return texts;
}

void Communicator::add_up(const std::int32_t* terms, std::int32_t* sums, int count) const {
  static auto* const allreduce =
      mpi().code.function<int(const void*, void*, int, MpiHandle, MpiHandle, MpiHandle)>(
          "MPI_Allreduce");
  if (allreduce(terms, sums, count, mpi().int32, mpi().sum, handle_) != 0)
    throw base::RunError("MPI_Allreduce failed");
}

std::int64_t Communicator::least_at_once(std::int64_t value) const {
  std::int64_t least = 0;
  call("MPI_Allreduce", &value, &least, 1, mpi().int64, mpi().minimum, handle_);
  return least;
}

Messages::Messages(const Communicator& ranks, int partner, int tag)
    : send_(mpi().code.function<Send>("MPI_Isend")),
      receive_(mpi().code.function<Receive>("MPI_Irecv")),
      test_(mpi().code.function<Test>("MPI_Test")),
      byte_(mpi().byte),
      no_status_(mpi().no_status),
      ranks_(ranks.handle_),
      partner_(partner),
      tag_(tag) {}

void Messages::send(const void* data, int bytes) {
  if (send_(data, bytes, byte_, partner_, tag_, ranks_, &open_.emplace_back()) != 0)
    throw base::RunError("MPI_Isend failed");
}

void Messages::receive(void* data, int bytes) {
  if (receive_(data, bytes, byte_, partner_, tag_, ranks_, &open_.emplace_back()) != 0)
    throw base::RunError("MPI_Irecv failed");
}

bool Messages::are_done() {
  for (int is_done = 0; !open_.empty(); open_.pop_back()) {
    if (test_(&open_.back(), &is_done, no_status_) != 0) throw base::RunError("MPI_Test failed");
    if (is_done == 0) return false;
  }
  return true;
}

}  // namespace portbench::cluster
