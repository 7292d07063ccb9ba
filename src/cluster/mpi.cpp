#include "portbench/cluster/mpi.hpp"

#include <climits>
#include <numeric>
#include <thread>

#include "portbench/bench/errors.hpp"
#include "portbench/bench/interrupt.hpp"
#include "portbench/bench/shared_library.hpp"

// Open MPI 3 to 5 share one binary interface, in which each handle is the address of a symbol.
namespace portbench::cluster {
namespace {

constexpr int same_memory = 0;  // MPI_COMM_TYPE_SHARED
constexpr void* no_status = nullptr;

const bench::SharedLibrary& library() {
  static const bench::SharedLibrary mpi(
      {"libmpi.so.40"}, "PORTBENCH_MPI", "ompi_mpi_comm_world",
      "--mpi needs Open MPI's libmpi.so.40: install openmpi-bin, load its module",
      bench::SharedLibrary::Symbols::global);
  return mpi;
}

void* handle(const char* name) { return library().address_of(name); }

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  if (library().function<int(Arguments...)>(name)(arguments...) != 0)
    throw bench::RunError(std::string(name) + " failed");
}

/// MPI's own waits spin.
template <class... Arguments>
void call_and_sleep(const char* name, Arguments... arguments) {
  void* request = nullptr;
  call(name, arguments..., &request);
  for (int done = 0, naps = 0; call("MPI_Test", &request, &done, no_status), done == 0; ++naps) {
    bench::throw_if_interrupted();
    std::this_thread::sleep_for(std::chrono::microseconds(naps < 50 ? 50 : 1000));
  }
}

}  // namespace

Communicator Communicator::start() {
  call("MPI_Init", static_cast<int*>(nullptr), static_cast<char***>(nullptr));
  return Communicator(handle("ompi_mpi_comm_world"));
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
  void* part = nullptr;
  call("MPI_Comm_split_type", handle_, same_memory, rank(), handle("ompi_mpi_info_null"), &part);
  return Communicator(part);
}

std::int64_t Communicator::least(std::int64_t value) const {
  std::int64_t least = 0;
  call_and_sleep("MPI_Iallreduce", &value, &least, 1, handle("ompi_mpi_int64_t"),
                 handle("ompi_mpi_op_min"), handle_);
  return least;
}

std::vector<std::string> Communicator::gather(const std::string& text) const {
  return collect(text, false);
}

std::vector<std::string> Communicator::gather_everywhere(const std::string& text) const {
  return collect(text, true);
}

std::vector<std::string> Communicator::collect(const std::string& text, bool everywhere) const {
  void* const integer = handle("ompi_mpi_int");
  void* const byte = handle("ompi_mpi_byte");
  const auto length = static_cast<int>(text.size());
  std::vector<int> lengths(size());
  call_and_sleep("MPI_Iallgather", &length, 1, integer, lengths.data(), 1, integer, handle_);
  const std::int64_t total = std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0});
  if (total > INT_MAX)
    throw bench::RunError("the ranks' results are too large for one file; add --per-node");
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
