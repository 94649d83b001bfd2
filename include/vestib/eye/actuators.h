#pragma once

#include <cstddef>
#include <span>
#include <vector>

// Sharing a task among more actuators than it needs. An actuator matrix has a row for each degree of freedom
// and a column for each actuator, and may have any shape and rank. Singular values below 1e-12 of the largest
// count as zero. Sizes that do not match, and values that are not finite, are an `InputError`.
namespace vestib::eye {

struct Matrix {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<double> values;  ///< row by row

  double& operator()(std::size_t row, std::size_t column) { return values[row * columns + column]; }
  double operator()(std::size_t row, std::size_t column) const { return values[row * columns + column]; }
};

std::vector<double> operator*(const Matrix& matrix, std::span<const double> vector);

/// Moore and Penrose's generalised inverse.
Matrix pseudo_inverse(const Matrix& actuators);

/// From the largest to the smallest.
std::vector<double> singular_values(const Matrix& actuators);

std::size_t rank(const Matrix& actuators);

/// The pseudo-inverse for actuators that only pull. Of all forces u ≥ 0, those that bring `actuators` u
/// nearest to `target`; and of those, the one nearest to `baseline`.
std::vector<double> pulling_forces(const Matrix& actuators, std::span<const double> target,
                                   std::span<const double> baseline);

}  // namespace vestib::eye
