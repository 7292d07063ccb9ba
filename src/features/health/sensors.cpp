#include <fmt/format.h>

#include <algorithm>

#include "portbench/health/examination.hpp"

// What a device's own counters and sensors said while it was loaded.
namespace portbench::health {
namespace {

Cases all_cases(const Examination& device) {
  Cases cases = device.cases;
  cases.insert(cases.end(), device.burn_in.begin(), device.burn_in.end());
  return cases;
}

}  // namespace

void judge_ecc(Examination& device) {
  const Cases cases = all_cases(device);
  const bool is_gpu = device.gpu != nullptr;
  const char* const advice = is_gpu ? "reset it, and replace it if more come"
                                    : "find the DIMM with ras-mc-ctl, and replace it";
  const std::optional<double> uncorrected = highest(cases, "ecc_uncorrected");
  const std::optional<double> corrected = highest(cases, "ecc_corrected");
  const auto first = std::ranges::find_if(
      cases, [](const auto* each) { return each->metrics.contains("ecc_corrected_before"); });
  const double earlier = first == cases.end() ? 0 : (*first)->metrics.at("ecc_corrected_before");

  const std::size_t before = device.findings.size();
  if (uncorrected > 0)
    device.add("ecc", State::failed,
               fmt::format("ECC has counted {:.0f} errors that it could not correct; {}",
                           *uncorrected, advice));
  if (corrected > earlier)
    device.add("ecc", State::failed,
               fmt::format("ECC corrected {:.0f} errors during this check; {}",
                           *corrected - earlier, advice));
  if (const std::optional<double> repair = highest(cases, "memory_repair"); repair > 0)
    device.add("ecc", State::failed,
               repair > 1 ? "its memory has a bad row and no spare one left; replace it"
                          : "a bad part of its memory waits to be replaced; reset it");
  if (device.findings.size() > before) return;

  if (!corrected || !uncorrected) {
    const bool is_off = is_gpu && device.gpu->tells_ecc() && !device.gpu->ecc;
    return device.add("ecc", is_gpu && !is_off ? State::doubtful : State::not_asked,
                      is_off ? "ECC is off, so no memory errors are counted"
                             : "its ECC error counts cannot be read");
  }
  if (is_gpu && !highest(cases, "memory_repair"))
    device.add("ecc", State::doubtful, "it does not tell whether its memory needs a repair");
  device.add("ecc", State::passed,
             "ECC counted no error" +
                 (earlier > 0 ? fmt::format(", but had corrected {:.0f} before", earlier) : ""));
}

void judge_cooling(Examination& device) {
  const Cases cases = all_cases(device);
  std::string state;
  if (const auto celsius = highest(cases, "celsius"))
    state += fmt::format(", at up to {:.0f} C", *celsius);
  if (const auto watts = highest(cases, "watts"))
    state += fmt::format(", at up to {:.0f} W", *watts);
  const std::optional<double> heat = highest(cases, "held_by_heat");
  if (heat > 0) {
    device.add("cooling", State::failed,
               "heat slowed it down" + state + "; check its fans, airflow and heat sink");
  } else if (highest(cases, "held_by_hardware") > 0) {
    device.add("cooling", State::failed,
               "a hardware brake slowed it down" + state + "; check its power cables and supply");
  } else if (heat) {
    device.add("cooling", State::passed, "heat did not slow it down" + state);
  } else {
    device.add("cooling", device.gpu != nullptr ? State::doubtful : State::not_asked,
               "it does not tell whether heat slows it down" + state);
  }
}

}  // namespace portbench::health
