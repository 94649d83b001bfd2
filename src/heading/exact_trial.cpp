#include "heading/exact_trial.h"

#include <algorithm>

#include "vestib/heading/circular.h"

namespace vestib::heading {

ExactTrial::ExactTrial(const Observation& observation) {
  constexpr double kLeastKappa = 1e-30;  // so that the fused signal has a direction
  kappa_visual = std::max(observation.visual.kappa, kLeastKappa);
  kappa_inertial = std::max(observation.inertial.kappa, kLeastKappa);
  reversal_width_rad = std::abs(std::log(kappa_visual / kappa_inertial));
  if (reversal_width_rad < 1e-9) {  // they differ by rounding alone, and then there is no swing to resolve
    kappa_inertial = kappa_visual;
    reversal_width_rad = kPi;
  }
  const double visual_error = observation.response_rad - observation.visual.mean_rad;
  const double inertial_error = observation.response_rad - observation.inertial.mean_rad;
  visual_x = kappa_visual * std::cos(visual_error);
  visual_y = kappa_visual * std::sin(visual_error);
  inertial_x = kappa_inertial * std::cos(inertial_error);
  inertial_y = kappa_inertial * std::sin(inertial_error);
  const double log_visual_i0 = std::log(bessel_i0_scaled(kappa_visual));
  const double log_inertial_i0 = std::log(bessel_i0_scaled(kappa_inertial));
  log_scaled_i0_product = log_visual_i0 + log_inertial_i0;
  difference_sd_rad = std::min(1.0, std::sqrt(1.0 / kappa_visual + 1.0 / kappa_inertial));
  segregated = {visual_x - kappa_visual + log_inertial_i0 + std::log(2.0 * kPi),
                inertial_x - kappa_inertial + log_visual_i0 + std::log(2.0 * kPi)};
}

Cuts first_cuts(const ExactTrial& trial, double from, double to, double width_sd, bool with_fusion) {
  Cuts cuts;
  double last = cuts.at[cuts.count++] = from;
  const double width = std::min(width_sd * trial.difference_sd_rad, 1.0);
  while (true) {
    const double step = last < 3.0 * width || last < 8.0 * trial.difference_sd_rad ? width : last;
    if (last + 1.3 * step >= to) break;
    last = cuts.at[cuts.count++] = last + step;
  }
  while (with_fusion && kPi - last > 8.0 * trial.reversal_width_rad && kPi - 0.25 * (kPi - last) < to)
    last = cuts.at[cuts.count++] = kPi - 0.25 * (kPi - last);
  cuts.at[cuts.count++] = to;
  return cuts;
}

double difference_at_even_odds(const ExactTrial& trial, double log_prior_odds) {
  const double target = trial.log_i0_product() - log_prior_odds;
  const double most = trial.kappa_sum(), least = std::abs(trial.kappa_visual - trial.kappa_inertial);
  // log I0 is convex, so Newton's steps from above never pass the fused kappa that they seek.
  double kappa = most;
  for (int i = 0; i < 100; ++i) {
    const double excess = kappa + std::log(bessel_i0_scaled(kappa)) - target;
    if (i == 0 && excess < 0.0) return 0.0;
    const double step = excess / mean_cosine(kappa);
    kappa -= step;
    if (!(kappa > least)) return kPi;
    if (step < 1e-6 * std::min(kappa, most - kappa)) break;
  }
  return 2.0 * std::atan2(std::sqrt(std::max(0.0, (most - kappa) * (most + kappa))),
                          std::sqrt((kappa - least) * (kappa + least)));
}

}  // namespace vestib::heading
