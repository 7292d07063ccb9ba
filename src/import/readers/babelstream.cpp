#include <fmt/format.h>

#include "portbench/base/text.hpp"
#include "portbench/import/readers/stream_log.hpp"

// The text of BabelStream and of GPU-STREAM, its earlier name, with their ports to other languages.
namespace portbench::imports {
namespace {

/// "268.4 MB (=0.3 GB)", with or without the blanks.
double printed_bytes(const std::string& text, bool megabytes_are_binary) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  std::string unit = base::lower_case(base::trim(std::string_view(text).substr(end)));
  if (megabytes_are_binary && unit.starts_with("mb")) unit = "mib";
  return base::to_number(text.substr(0, end)).value_or(0) * bytes_in_unit(unit);
}

bool names_a_cpu(const std::string& device) {
  return std::ranges::any_of(base::words_in(device), [](const std::string& word) {
    return word.ends_with("cpu") || word == "host" || word == "processor" || word == "epyc" ||
           word == "pthread";
  });
}

}  // namespace

bool StreamLog::take_babelstream_fact(const LogLine& line) {
  const auto run = [&]() -> StreamRun& {
    return run_before_table(line, results::babelstream_impl);
  };
  const StreamRun* const current = latest(results::babelstream_impl);
  // Other programs print such lines too, so these count only between a banner and its table.
  if (current == nullptr || !current->rows.empty()) return false;
  const auto times = std::ranges::find(line.words, "times");

  if (line.starts({"version:"}, 1)) {
    run().version = line.words[1];
  } else if (line.starts({"implementation:"}, 1)) {
    const std::vector<std::string> names = base::words_in(line.words[1], "-+");
    if (!names.empty()) run().backend = names.front();
  } else if (line.starts({"precision:"}, 1)) {
    run().setup.type = line.words[1] == "float" || line.words[1] == "real32" ? "f32" : "f64";
  } else if (line.starts({"running"}, 2) && times != line.words.end()) {
    run().setup.repetitions = base::to_number(times[-1]);
    const auto only = std::ranges::find_if(line.words, is_stream_kernel);
    if (only != line.words.end()) run().kernels = {*only};
  } else if (line.starts({"number", "of", "elements:"}, 1)) {
    run().setup.elements = line.number_after("elements:").value_or(0);
  } else if (line.starts({"array", "size:"}, 1)) {
    const bool is_first_version =
        current->version.starts_with("0.") || current->version.starts_with("1.");
    run().setup.array_bytes = printed_bytes(line.text_after("size:"), is_first_version);
  } else {
    return false;
  }
  return true;
}

bool StreamLog::take_babelstream_device(const LogLine& line) {
  const auto run = [&]() -> StreamRun& {
    return run_before_table(line, results::babelstream_impl);
  };
  const StreamRun* const current = latest(results::babelstream_impl);
  const bool has_gpu = current != nullptr && current->gpu && current->rows.empty();
  const bool is_named =
      line.starts({"using"}, 2) && (line.words[2] == "device" || line.words[2] == "device:");

  if (is_named) {
    std::string name = line.text_after(" device");
    if (name.starts_with(':')) name = base::trim(name.substr(1));
    if (has_gpu && !current->has_banner)
      begin_run(line, results::babelstream_impl).has_banner = false;
    StreamRun& named = run();
    if (named.backend.empty() || line.words[1] == "cuda") named.backend = line.words[1];
    if (names_a_cpu(name))
      named.cpu = name;
    else
      named.gpu = machine::Gpu{.name = name};
  } else if (line.starts({"cuda", "driver:"}, 1) || (has_gpu && line.starts({"driver:"}, 1))) {
    StreamRun& driven = run();
    if (!driven.gpu) driven.gpu.emplace();
    const std::optional<double> number = line.number_after("driver:");
    const bool is_cuda = line.words[0] == "cuda" || driven.backend == "cuda";
    driven.gpu->driver =
        is_cuda && number ? cuda_version_text(*number) : line.text_after("driver:");
  } else {
    return line.starts({"cuda", "device"}, 2) && line.holds("\"") && run().read_gpu_summary(line);
  }
  return true;
}

bool StreamLog::take_babelstream(const LogLine& line) {
  const std::string& first = line.words.front();
  StreamRun* const current = latest(results::babelstream_impl);

  if ((first == "babelstream" || first == "gpu-stream") &&
      (line.words.size() == 1 || line.words == std::vector<std::string>{first, "fortran"})) {
    StreamRun& run = begin_run(line, results::babelstream_impl);
    if (first == "gpu-stream") run.kernels.pop_back();  // dot came with its last version
  } else if (line.starts({"function"}, 2) && line.holds("min (sec)")) {
    StreamRun& run = run_before_table(line, results::babelstream_impl);
    ++run.tables;
    run.rate_unit = bytes_in_unit(line.words[line.words[1] == "max" ? 2 : 1]);
  } else if (current != nullptr && is_stream_kernel(first)) {
    // Interleaved runs may have begun since the header.
    const auto table = std::ranges::find_if(runs_.rbegin(), runs_.rend(), &StreamRun::tables);
    if (table == runs_.rend() || table->rate_unit == 0) return false;
    current->rate_unit = table->rate_unit;
    current->add_row(line, first, false);
  } else if (current != nullptr && line.starts({"bandwidth"}, 2) &&
             line.words[1].ends_with("/s):")) {
    // All that --triad-only prints: one rate, over all its runs.
    StreamRow& row = current->rows.emplace_back(StreamRow{"triad", current->setup});
    ++current->tables;
    row.bytes_per_second =
        base::to_number(line.words[2]).value_or(0) * bytes_in_unit(line.words[1].substr(1));
    const bool is_rate = row.bytes_per_second >= 1 && row.bytes_per_second < 1e21;
    if (!is_rate)
      row.problem = fmt::format("line {}: {} gives no rate", line.number, excerpt(line.text));
  } else if (current != nullptr && (first == "init:" || first == "read:")) {
    gathering_.note("its Init and Read times measure only the set-up, and are left out");
  } else {
    return take_babelstream_fact(line) || take_babelstream_device(line);
  }
  return true;
}

}  // namespace portbench::imports
