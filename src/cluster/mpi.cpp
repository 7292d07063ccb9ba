#include "portbench/cluster/mpi.hpp"

#include <fmt/format.h>

#include <climits>
#include <numeric>
#include <thread>

#include "portbench/base/errors.hpp"
#include "portbench/base/interrupt.hpp"

namespace portbench::cluster {
namespace {

const MpiLibrary& mpi() { return MpiLibrary::get(); }

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  if (mpi().code.function<int(Arguments...)>(name)(arguments...) != 0)
    throw base::RunError(std::string(name) + " failed");
}

/// MPI's own waits spin.
template <class... Arguments>
void call_and_sleep(const char* name, Arguments... arguments) {
  MpiHandle request = 0;
  call(name, arguments..., &request);
  for (int done = 0, naps = 0; call("MPI_Test", &request, &done, mpi().no_status), done == 0;
       ++naps) {
    base::throw_if_interrupted();
    std::this_thread::sleep_for(std::chrono::microseconds(naps < 50 ? 50 : 1000));
  }
}

}  // namespace

Communicator Communicator::start() {
  call("MPI_Init", static_cast<int*>(nullptr), static_cast<char***>(nullptr));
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

int Communicator::rank() const {
  int rank = 0;
  call("MPI_Comm_rank", handle_, &rank);
  return rank;
}

int Communicator::size() const {
  int size = 0;
  call("MPI_Comm_size", handle_, &size);
  return size;
}

Communicator Communicator::node() const {
  MpiHandle part = 0;
  call("MPI_Comm_split_type", handle_, mpi().same_memory, rank(), mpi().no_info, &part);
  return Communicator(part);
}

std::int64_t Communicator::least(std::int64_t value) const {
  std::int64_t least = 0;
  call_and_sleep("MPI_Iallreduce", &value, &least, 1, mpi().int64, mpi().minimum, handle_);
  return least;
}

std::vector<std::string> Communicator::gather(const std::string& text) const {
  return collect(text, false);
}

std::vector<std::string> Communicator::gather_everywhere(const std::string& text) const {
  return collect(text, true);
}

std::vector<std::string> Communicator::collect(const std::string& text, bool everywhere) const {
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

  const bool receives = everywhere || rank() == 0;
  std::string all(receives ? total : 0, '\0');
  if (everywhere) {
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

}  // namespace portbench::cluster
