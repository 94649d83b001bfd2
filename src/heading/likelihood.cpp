#include "vestib/heading/likelihood.h"

#include "vestib/heading/circular.h"

namespace vestib::heading {

Observation observe(const Senses& senses, const Trial& trial) {
  return {senses.signal(kVisual, trial.condition, trial.heading_rad[kVisual].value()),
          senses.signal(kInertial, trial.condition, trial.heading_rad[kInertial].value()),
          trial.response_rad};
}

double BranchDensity::log_mixture(double xi) const {
  return log_add(std::log(xi) + log_visual, std::log1p(-xi) + log_inertial);
}

Likelihood with_lapse(Likelihood likelihood, double lapse) {
  if (lapse <= 0.0) return likelihood;
  return [likelihood = std::move(likelihood), lapse](Model model, double p_common, IndexRange trials) {
    const double log_attentive = std::log1p(-lapse), log_guess = std::log(lapse / (2.0 * kPi));
    std::vector<BranchDensity> densities = likelihood(model, p_common, trials);
    for (BranchDensity& density : densities) {
      density = {log_add(log_attentive + density.log_visual, log_guess),
                 log_add(log_attentive + density.log_inertial, log_guess)};
    }
    return densities;
  };
}

double log_density(const Observation& observation, const Strategy& strategy) {
  const Likelihood likelihood = exact_likelihood({&observation, 1});
  return likelihood(strategy.model, strategy.p_common, {0, 1}).front().log_mixture(strategy.xi);
}

}  // namespace vestib::heading
