#pragma once

#include "vestib/heading/likelihood.h"

namespace vestib::heading {

/// Up to this sum of the kappas, exponents stay above -400 and no peak is narrow enough to hide between
/// nodes.
inline constexpr double kSharpKappaSum = 140.0;

/// The part of a trial's integral that no model or parameter changes, as numbers or in lanes.
template <class T>
struct ExactTrial {
  T kappa_visual, kappa_inertial, kappa_sum;
  T visual_x, visual_y, inertial_x, inertial_y;  ///< the response's error from each mean, times kappa
  T log_i0_product;
  T log_normaliser;                        ///< of the two von Mises densities, which the integrals leave out
  T log_visual_alone, log_inertial_alone;  ///< the integrals for a lone cue, in closed form
  T difference_sd_rad;                     ///< of the two signals, at most 1
  T reversal_width_rad;                    ///< near opposite signals, the fused one swings round within this
};

ExactTrial<double> exact_trial(const Observation& observation);

/// Trials that are close in this need about as many pieces.
double difficulty(const ExactTrial<double>& trial);

}  // namespace vestib::heading
