#include "portbench/kernels/support/reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace portbench::kernels {
namespace {

constexpr Index piece_length = 1024;

/// Threads cost more than they save on fewer pieces.
constexpr Index parallel_from_pieces = 64;

struct Findings {
  Index checked = 0;
  double max_error = 0;
  Index wrong_position = INT64_MAX;
  std::optional<bench::Mismatch> mismatch;
};

void compare_piece(const Comparison& with, const std::byte* data, Index begin, Index count,
                   Findings& findings) {
  std::array<double, piece_length> actual;
  std::array<double, piece_length> expected;
  std::array<Index, piece_length> indices;
  std::array<Index, piece_length> places;
  widen(with.type, data, std::span(actual).first(count));

  const auto report = [&](Index place, bench::Mismatch mismatch) {
    if (begin + place >= findings.wrong_position) return;
    findings.wrong_position = begin + place;
    findings.mismatch = std::move(mismatch);
  };
  Index elements = 0;
  Geometry::Cursor cursor(with.geometry, begin);
  for (Index place = 0; place < count; ++place) {
    const Index index = cursor.next();
    if (index != Geometry::gap) {
      indices[elements] = index;
      places[elements++] = place;
    } else if (actual[place] != with.sentinel && begin + place < findings.wrong_position) {
      report(place, {"a gap in " + with.name, begin + place, with.sentinel, actual[place]});
    }
  }
  with.reference(std::span(indices).first(elements), std::span(expected).first(elements));
  for (Index k = 0; k < elements; ++k) {
    const double value = actual[places[k]];
    const double limit = std::min(findings.max_error, with.tolerance) * std::abs(expected[k]);
    if (std::abs(value - expected[k]) <= limit && std::isfinite(limit)) continue;
    const double error = relative_error(expected[k], value);
    findings.max_error = std::max(findings.max_error, error);
    if (error > with.tolerance && begin + places[k] < findings.wrong_position) {
      report(places[k], {with.name, indices[k], expected[k], value});
    }
  }
  findings.checked += elements;
}

}  // namespace

void widen(ElementType type, const std::byte* data, std::span<double> values) {
  with_type(type, [&]<class T>(T) {
    std::copy_n(reinterpret_cast<const T*>(data), values.size(), values.begin());
  });
}

double relative_error(double expected, double actual) {
  if (actual == expected || (std::isnan(expected) && std::isnan(actual))) return 0;
  const double error = std::abs(actual - expected) / std::abs(expected);
  return std::isnan(error) ? std::numeric_limits<double>::infinity() : error;
}

double rounding_tolerance(ElementType type, int roundings) {
  const double first_order = roundings * (unit_roundoff(type) + unit_roundoff(ElementType::f64));
  return first_order / (1 - first_order);
}

void Comparison::add(const std::byte* data, Index begin, Index count,
                     bench::Outcome& outcome) const {
  const Index pieces = (count + piece_length - 1) / piece_length;
  Index wrong_position = outcome.mismatch ? -1 : INT64_MAX;
#pragma omp parallel if (pieces >= parallel_from_pieces)
  {
    Findings mine;
#pragma omp for schedule(static) nowait
    for (Index piece = 0; piece < pieces; ++piece) {
      const Index first = piece * piece_length;
      compare_piece(*this, data + first * size_of(type), begin + first,
                    std::min(piece_length, count - first), mine);
    }
#pragma omp critical(portbench_findings)
    {
      outcome.checked += mine.checked;
      outcome.max_error = std::max(outcome.max_error, mine.max_error);
      if (mine.wrong_position < wrong_position) {
        wrong_position = mine.wrong_position;
        outcome.mismatch = mine.mismatch;
      }
    }
  }
}

double reference_dot(const Pattern& x, const Pattern& y, Index begin, Index end) {
  const Index pieces = (end - begin + piece_length - 1) / piece_length;
  long double total = 0;
#pragma omp parallel for reduction(+ : total) if (pieces >= parallel_from_pieces)
  for (Index piece = 0; piece < pieces; ++piece) {
    const Index first = begin + piece * piece_length;
    double sum = 0;
    for (Index i = first; i < std::min(end, first + piece_length); ++i) sum += x(i) * y(i);
    total += sum;
  }
  return static_cast<double>(total);
}

}  // namespace portbench::kernels
