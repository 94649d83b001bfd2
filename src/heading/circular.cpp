#include "vestib/heading/circular.h"

#include <algorithm>

#include "heading/functions-inl.h"

namespace vestib::heading {

double bessel_i0_scaled(double kappa) { return HWY_NAMESPACE::scaled_bessel(bessel_series().i0, kappa); }

double mean_cosine(double kappa) {
  if (kappa < 1e-4) return 0.5 * kappa;  // the series' error is absolute
  return HWY_NAMESPACE::scaled_bessel(bessel_series().i1, kappa) / bessel_i0_scaled(kappa);
}

double von_mises_log_density(double error_rad, double kappa) {
  const double half_sine = std::sin(0.5 * error_rad);
  return -2.0 * kappa * half_sine * half_sine - std::log(2.0 * kPi * bessel_i0_scaled(kappa));
}

// Best and Fisher's (1979) rejection from a wrapped Cauchy distribution.
double draw_von_mises(double kappa, const RandomStream& random) {
  if (kappa < 1e-8) return kPi * (2.0 * random.uniform(0) - 1.0);
  const double r = (1.0 + std::sqrt(1.0 + 4.0 * kappa * kappa)) / (2.0 * kappa);
  for (std::uint64_t i = 0;; i += 2) {
    const double angle = kPi * (2.0 * random.uniform(i) - 1.0), z = std::cos(angle);
    const double cosine = (1.0 + r * z) / (r + z), c = kappa * (r - cosine), chance = random.uniform(i + 1);
    if (chance < c * (2.0 - c) || chance <= c * std::exp(1.0 - c))
      return std::copysign(std::acos(std::clamp(cosine, -1.0, 1.0)), angle);
  }
}

}  // namespace vestib::heading
