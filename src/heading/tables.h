// Constants of the SIMD kernels, worked out once from Boost.Math.
#pragma once

#include <array>
#include <cstddef>

namespace vestib::heading {

/// exp(-x) In(x) sqrt(x + kShift) for n = 0 and 1, as polynomials in (x - kShift) / (x + kShift). One series
/// covers every x from 0 up, so lanes never branch.
struct BesselSeries {
  static constexpr double kShift = 4.0;
  static constexpr std::size_t kTerms = 30;
  using Coefficients = std::array<double, kTerms>;

  Coefficients i0;
  Coefficients i1;
};

const BesselSeries& bessel_series();

/// Gauss-Legendre quadrature on [0, 1].
struct QuadratureRule {
  static constexpr std::size_t kNodes = 16;
  using Row = std::array<double, kNodes>;

  Row nodes;
  Row weights;
  std::array<Row, 2> tail_weights;  ///< give the integrand's last two Legendre coefficients
};

const QuadratureRule& quadrature_rule();

}  // namespace vestib::heading
