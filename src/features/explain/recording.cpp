#include "portbench/explain/recording.hpp"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/mman.h>

#include <filesystem>
#include "portbench/base/errors.hpp"
#include "portbench/explain/call_tree.hpp"
#include "portbench/explain/probe_image.hpp"
#include "portbench/probe/arena.hpp"

namespace portbench::explain {
namespace {

const std::string unsampled_code = "start-up, exit, and code that cannot be sampled";

std::string kernel_problem_in(const probe::Arena& arena) {
  if (arena.profiles_itself)
    return "it profiles itself through CUPTI, which serves one tool at a time; turn its own "
           "profiler off";
  if (arena.lacks_cupti)
    return "no CUPTI library was found for this driver; install the CUDA toolkit's, or set "
           "PORTBENCH_CUPTI to its path";
  if (arena.cupti_error != 0)
    return fmt::format("CUPTI refused to trace it, with error {}", arena.cupti_error.load());
  if (arena.started_tracers > 0 && !probe_has_tracer())
    return "this portbench was built without CUPTI's headers, so it cannot trace GPU kernels";
  if (arena.finished_tracers < arena.started_tracers)
    return "records of its GPU kernels were lost, since one of its processes was killed or left "
           "running";
  if (arena.lost_records > 0)
    return fmt::format(
        "{} records of its GPU kernels were lost; it may end without waiting for the GPU, or "
        "profile itself",
        arena.lost_records.load());
  return {};
}

}  // namespace

Recording::Recording(Focus focus) : file_(memory_file("portbench-arena")) {
  void* const memory =
      ftruncate(file_.get(), sizeof(probe::Arena)) != 0
          ? MAP_FAILED
          : mmap(nullptr, sizeof(probe::Arena), PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  if (memory == MAP_FAILED)
    throw base::RunError("cannot trace a program: " + std::generic_category().message(errno));
  arena_ = {static_cast<probe::Arena*>(memory),
            [](probe::Arena* arena) { munmap(arena, sizeof(*arena)); }};
  arena_->instruments = {focus.functions, focus.kernels, focus.only_timed_loops,
                         focus.times_whole_process, focus.files};
}

void Recording::inject(Environment& environment) const {
  const auto append = [&](const char* name, const std::string& value) {
    environment[name] += (environment[name].empty() ? "" : ":") + value;
  };
  environment[probe::arena_variable] = path_of(file_);
  append("LD_PRELOAD", probe_path());
  append("ASAN_OPTIONS", "verify_asan_link_order=0");
  if (!arena_->instruments.traces_kernels) return;
  for (const char* name : {"CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH"})
    environment[name] = probe_path();
  std::error_code absent;
  const auto bundle =
      std::filesystem::read_symlink("/proc/self/exe", absent).parent_path() / PORTBENCH_TO_BUNDLE;
  for (const auto& file : std::filesystem::directory_iterator(bundle, absent)) {
    if (file.path().filename().string().starts_with("libcupti."))
      environment[probe::bundled_cupti_variable] = file.path().string();
  }
  if (!environment.contains("KOKKOS_PROFILE_LIBRARY"))
    environment.emplace("KOKKOS_TOOLS_LIBS", probe_path());
}

double Recording::timed_seconds() const {
  return 1e-9 * static_cast<double>(arena_->timed_nanoseconds);
}

std::vector<Recording::File> Recording::files() const {
  std::vector<File> found;
  for (std::uint32_t k = 1; k < arena_->node_count(); ++k) {
    const probe::Node::Key& key = arena_->nodes[k].key;
    const auto use = static_cast<probe::FileUse>(key.offset);
    if (key.kind == probe::NodeKind::file)
      found.push_back({std::string(arena_->text_at(key.text)), use != probe::FileUse::read,
                       use == probe::FileUse::executed});
  }
  return found;
}

Profile Recording::read(double processor_seconds, Catch2Benchmark benchmark) const {
  const probe::Arena& arena = *arena_;
  Profile profile = read_call_tree(arena, benchmark);
  profile.gpu_peak_bytes = static_cast<double>(arena.gpu_peak_bytes);
  profile.uses_cuda = arena.started_tracers > 0;
  profile.kernel_problem = kernel_problem_in(arena);
  const double unseen = processor_seconds - 1e-9 * static_cast<double>(arena.watched_nanoseconds);
  if (arena.instruments.samples_functions && !arena.instruments.only_timed_loops &&
      benchmark.count == 0 && unseen > 0 && profile.samples > 0) {
    profile.parts[unsampled_code].seconds = profile.flame.callees[unsampled_code].new_seconds =
        unseen;
    profile.flame.new_seconds += unseen;
  }
  // Starting and ending a process takes a few milliseconds that no sample sees.
  if (arena.instruments.samples_functions && unseen > processor_seconds / 2 + 0.005)
    profile.function_problem = fmt::format(
        "only {:.0f}% of its processor time could be sampled; it may be linked statically, change "
        "its "
        "environment or its user, or consist of very short processes",
        100 * (1 - unseen / processor_seconds));
  if (arena.is_full)
    profile.function_problem = profile.kernel_problem =
        "records were lost, since it has more different stacks and kernels than a trace can hold";
  return profile;
}

}  // namespace portbench::explain
