#include "portbench/gate/sides.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

namespace portbench::gate {
namespace {

constexpr double introduction_seconds = 10;

measure::Environment environment_of(const Contestant& contestant) {
  measure::Environment environment = contestant.changes;
  environment.merge(measure::current_environment());
  return environment;
}

}  // namespace

ProcessSides::ProcessSides(std::array<Contestant, 2> contestants, const bench::Catalog& catalog,
                           machine::Cpu cpu, std::function<void()> while_waiting)
    : contestants_(std::move(contestants)),
      catalog_(catalog),
      cpu_(std::move(cpu)),
      while_waiting_(std::move(while_waiting)) {}

Links ProcessSides::links_for(const bench::Case& wanted) {
  for (const Side side : {baseline, candidate}) {
    const measure::WorkerCommand command{
        .executable = contestants_[side].executable,
        .environment = measure::worker_environment(environment_of(contestants_[side]), wanted,
                                                   catalog_.backend(wanted.backend), cpu_)};
    if (!workers_[side] || workers_[side]->command() != command)
      workers_[side].emplace(command, while_waiting_);
  }
  return {&*workers_[baseline], &*workers_[candidate]};
}

measure::Reply introduce(const Contestant& contestant, const std::string& role) {
  const std::string& file = contestant.executable;
  const auto refusal = [&](const std::string& cause) {
    return bench::UsageError(fmt::format("the {} {} {}", role, file, cause));
  };
  if (access(file.c_str(), F_OK) != 0)
    throw refusal("cannot be found: " + std::generic_category().message(errno));
  if (std::filesystem::is_directory(file))
    throw refusal("is a folder; name the portbench executable in it");
  if (access(file.c_str(), X_OK) != 0)
    throw refusal("is not executable; for stored results, use compare");

  measure::Reply reply;
  try {
    measure::WorkerProcess worker({file, environment_of(contestant)});
    reply = worker.call({.op = measure::Request::Op::describe}, introduction_seconds).reply;
  } catch (const measure::WorkerLost& lost) {
    throw refusal(std::string("is no portbench, or cannot start here: ") + lost.what());
  }
  if (!reply.protocol || !reply.build)
    throw refusal("is no portbench: it does not describe itself");
  if (*reply.protocol > measure::protocol_version) {
    throw refusal(fmt::format(
        "speaks protocol {}, and this portbench up to {}; run the gate with the newer one",
        *reply.protocol, measure::protocol_version));
  }
  return reply;
}

}  // namespace portbench::gate
