#pragma once

#include <array>
#include <span>

#include "vestib/heading/likelihood.h"

namespace vestib::heading {

/// The part of a trial's integral that no model or parameter changes.
struct ExactTrial {
  explicit ExactTrial(const Observation& observation);

  double kappa_sum() const { return kappa_visual + kappa_inertial; }
  double log_i0_product() const { return log_scaled_i0_product + kappa_sum(); }

  /// Below this, exponents stay above -600 and no peak is narrow enough to hide between nodes.
  bool is_sharp() const { return kappa_sum() > 140.0; }

  double kappa_visual, kappa_inertial;
  double visual_x, visual_y, inertial_x, inertial_y;  ///< the response's error from each mean, times kappa
  double log_scaled_i0_product;
  double difference_sd_rad;   ///< of the two signals, at most 1
  double reversal_width_rad;  ///< near opposite signals, the fused one swings round within this
  BranchDensity segregated;   ///< in closed form, and unnormalised as the integrals are
};

struct Cuts {
  std::array<double, 48> at;
  std::size_t count = 0;

  std::span<const double> all() const { return {at.data(), count}; }
};

/// Where quadrature starts: pieces of `width_sd` as far as the odds of one cause can matter, wider ones
/// beyond, and with fusion ever narrower ones toward pi.
Cuts first_cuts(const ExactTrial& trial, double from, double to, double width_sd, bool with_fusion);

/// The difference between the signals, from 0 to pi, up to which one cause is at least as likely as two.
double difference_at_even_odds(const ExactTrial& trial, double log_prior_odds);

}  // namespace vestib::heading
