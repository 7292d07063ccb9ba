#include "portbench/kernels/machine/product_check.hpp"

#include <cmath>
#include <numeric>

#include "portbench/kernels/checks/reference.hpp"

namespace portbench::kernels {
namespace {

using Column = std::vector<double>;
/// Gives the elements from a logical index on.
using Elements = std::function<void(Index first, std::span<double> values)>;

Elements elements_of(const Pattern& pattern) {
  return [&pattern](Index first, std::span<double> values) {
    std::array<Index, piece_length> indices;
    std::iota(indices.begin(), indices.begin() + std::ssize(values), first);
    pattern.evaluate(std::span(indices).first(values.size()), values.data());
  };
}

/// Each row of a matrix times `vector`, into `sums`.
void multiply_rows(const Elements& matrix, const Column& vector, std::span<double> sums) {
  const Index length = std::ssize(vector);
#pragma omp parallel for if (std::ssize(sums) * length > 100'000)
  for (Index row = 0; row < std::ssize(sums); ++row) {
    std::array<double, piece_length> values;
    double sum = 0;
    for (Index first = 0; first < length; first += piece_length) {
      const auto piece = std::span(values).first(std::min(piece_length, length - first));
      matrix(row * length + first, piece);
      sum += std::transform_reduce(piece.begin(), piece.end(), vector.begin() + first, 0.0);
    }
    sums[row] = sum;
  }
}

/// A row in which an exact check finds a fraction gets NaN: the sum could round that away.
Column product_times(Target& target, const Array& c, const Column& vector, bool is_exact) {
  Column sums(c.form().extents[0]);
  const auto width = static_cast<Index>(size_of(c.type()));
  const Index row_bytes = std::ssize(vector) * width;
  const Index at_once = static_cast<Index>(Target::chunk_bytes) / row_bytes;
  for (Index row = 0; row < std::ssize(sums); row += at_once) {
    const Index rows = std::min(at_once, std::ssize(sums) - row);
    const std::byte* const data =
        target.read(c.data<std::byte>() + row * row_bytes, rows * row_bytes);
    const Elements elements = [&](Index first, std::span<double> values) {
      widen(c.type(), data + first * width, values);
      for (double& value : values.first(is_exact ? values.size() : 0))
        value = value == std::rint(value) ? value : NAN;
    };
    multiply_rows(elements, vector, std::span(sums).subspan(row, rows));
  }
  return sums;
}

/// The element of a wrong row that lies furthest from its own sum of products.
bench::Mismatch worst_in_row(const Array& a, const Array& b, const Array& c, Index row) {
  const Index depth = a.form().extents[1];
  const Index columns = c.form().extents[1];
  Column right(columns);
  for (Index k = 0; k < depth; ++k) {
    const double factor = a.pattern()(row * depth + k);
    for (Index j = 0; j < columns; ++j) right[j] += factor * b.pattern()(k * columns + j);
  }
  bench::Mismatch worst{c.name()};
  double largest = -1;
  for (Index j = 0; j < columns && !std::isnan(largest); ++j) {
    const double actual = c.get(row * columns + j);
    if (std::abs(actual - right[j]) <= largest) continue;
    largest = std::abs(actual - right[j]);
    worst = {c.name(), row * columns + j, right[j], actual};
  }
  return worst;
}

}  // namespace

bench::Outcome check_product(Target& target, const Array& a, const Array& b, const Array& c,
                             bool is_exact) {
  const Index rows = c.form().extents[0];
  const Index columns = c.form().extents[1];
  const Index depth = a.form().extents[1];
  if (rows * columns == 0) return c.verify_guards();

  // No weight is 0, so one wrong element always shows. Small ones keep the sums exact.
  const Pattern weight = Pattern::odd_integers(8, mix(c.key()));
  Column r(columns);
  for (Index j = 0; j < columns; ++j) r[j] = weight(j);
  Column br(depth);
  Column expected(rows);
  multiply_rows(elements_of(b.pattern()), r, br);
  multiply_rows(elements_of(a.pattern()), br, expected);
  const Column actual = product_times(target, c, r, is_exact);

  // Errors are shares of the largest possible row. An element has `depth` additions, which tensor
  // cores truncate. The weights' signs are random, so by Hoeffding's inequality the weighted errors
  // pass 8 times their norm in fewer than one row in 10^13.
  const double norm = std::sqrt(std::transform_reduce(r.begin(), r.end(), r.begin(), 0.0));
  const double scale = static_cast<double>(depth) * norm;
  const double roundoff = static_cast<double>(depth) * unit_roundoff(c.type()) +
                          static_cast<double>(columns + depth) * unit_roundoff(ElementType::f64);
  bench::Outcome outcome{.checked = rows * columns, .tolerance = is_exact ? 0 : 8 * 2 * roundoff};
  for (Index row = 0; row < rows && !outcome.mismatch; ++row) {
    const double error = std::abs(actual[row] - expected[row]) / scale;
    outcome.max_error = std::max(outcome.max_error, error);
    if (!(error <= outcome.tolerance)) outcome.mismatch = worst_in_row(a, b, c, row);
  }
  outcome.require(c.verify_guards());
  return outcome;
}

}  // namespace portbench::kernels
