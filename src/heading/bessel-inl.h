// Scaled Bessel functions for a number or a pack. Highway includes this file once per target.
#if defined(VESTIB_HEADING_BESSEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VESTIB_HEADING_BESSEL_INL_H
#undef VESTIB_HEADING_BESSEL_INL_H
#else
#define VESTIB_HEADING_BESSEL_INL_H
#endif

#include "core/pack-inl.h"
#include "heading/tables.h"

HWY_BEFORE_NAMESPACE();
namespace vestib::heading::HWY_NAMESPACE {
using namespace vestib::HWY_NAMESPACE;

/// Four interleaved Horner chains, so that each step need not wait for the last.
template <class T, std::size_t kTerms>
HWY_INLINE T polynomial(const std::array<double, kTerms>& coefficients, T x) {
  static_assert(kTerms % 4 == 0);
  const T x2 = x * x, x4 = x2 * x2;
  T a(coefficients[kTerms - 4]), b(coefficients[kTerms - 3]);
  T c(coefficients[kTerms - 2]), d(coefficients[kTerms - 1]);
  for (std::size_t i = kTerms - 4; i > 0; i -= 4) {
    a = a * x4 + T(coefficients[i - 4]);
    b = b * x4 + T(coefficients[i - 3]);
    c = c * x4 + T(coefficients[i - 2]);
    d = d * x4 + T(coefficients[i - 1]);
  }
  return (a + b * x) + (c + d * x) * x2;
}

/// exp(-x) I0(x) or exp(-x) I1(x), by the series given.
template <class T>
HWY_INLINE T scaled_bessel(const BesselSeries::Coefficients& series, T x) {
  const T root = inverse_sqrt(x + T(BesselSeries::kShift));
  return root * polynomial(series, T(1.0) - T(2.0 * BesselSeries::kShift) * root * root);
}

/// Holds `x` above the level where its exponential would be a denormal number.
template <class T>
HWY_INLINE T exp_or_tiny(T x) {
  return exp(max(x, T(-650.0)));
}

}  // namespace vestib::heading::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
