#include "heading/exact_trial.h"

#include <algorithm>
#include <complex>

#include "vestib/heading/circular.h"

namespace vestib::heading {

ExactTrial<double> exact_trial(const Observation& observation) {
  constexpr double kLeastKappa = 1e-30;  // so that the fused signal has a direction
  const double visual = std::max(observation.visual.kappa, kLeastKappa);
  double inertial = std::max(observation.inertial.kappa, kLeastKappa);
  double reversal_width_rad = std::abs(std::log(visual / inertial));
  if (reversal_width_rad < 1e-9) {  // they differ by rounding alone, and then there is no swing to resolve
    inertial = visual;
    reversal_width_rad = kPi;
  }
  const auto visual_error = std::polar(visual, observation.response_rad - observation.visual.mean_rad);
  const auto inertial_error = std::polar(inertial, observation.response_rad - observation.inertial.mean_rad);
  const double log_visual_scale = std::log(2.0 * kPi * bessel_i0_scaled(visual));
  const double log_inertial_scale = std::log(2.0 * kPi * bessel_i0_scaled(inertial));
  const double log_normaliser = log_visual_scale + log_inertial_scale;
  return {.kappa_visual = visual,
          .kappa_inertial = inertial,
          .kappa_sum = visual + inertial,
          .visual_x = visual_error.real(),
          .visual_y = visual_error.imag(),
          .inertial_x = inertial_error.real(),
          .inertial_y = inertial_error.imag(),
          .log_i0_product = log_normaliser - 2.0 * std::log(2.0 * kPi) + visual + inertial,
          .log_normaliser = log_normaliser,
          .log_visual_alone = visual_error.real() - visual + log_inertial_scale,
          .log_inertial_alone = inertial_error.real() - inertial + log_visual_scale,
          .difference_sd_rad = std::min(1.0, std::sqrt(1.0 / visual + 1.0 / inertial)),
          .reversal_width_rad = reversal_width_rad};
}

double difficulty(const ExactTrial<double>& trial) {
  if (trial.kappa_sum > kSharpKappaSum) return trial.kappa_sum;
  return trial.reversal_width_rad < 0.1 ? 1.0 - trial.reversal_width_rad : -trial.difference_sd_rad;
}

}  // namespace vestib::heading
