#include "vestib/heading/likelihood.h"

#include <algorithm>
#include <boost/math/tools/roots.hpp>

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

Mixture::Mixture(std::span<const BranchDensity> densities)
    : visual_(densities.size()), inertial_(densities.size()) {
  for (std::size_t i = 0; i < densities.size(); ++i) {
    const auto [log_visual, log_inertial] = densities[i];
    const double ratio = std::exp(std::max(-std::abs(log_visual - log_inertial), -100.0));
    visual_[i] = log_visual < log_inertial ? ratio : 1.0;
    inertial_[i] = log_visual < log_inertial ? 1.0 : ratio;
    log_scale_ += std::max(log_visual, log_inertial);
    totals_ = {totals_.log_visual + log_visual, totals_.log_inertial + log_inertial};
  }
}

double Mixture::log_likelihood(double xi) const {
  if (xi <= 0.0) return totals_.log_inertial;
  if (xi >= 1.0) return totals_.log_visual;
  double total = log_scale_, product = 1.0;
  for (std::size_t i = 0; i < visual_.size(); ++i) {
    product *= xi * visual_[i] + (1.0 - xi) * inertial_[i];
    if (product > 1e-200) continue;  // one logarithm serves many trials
    total += std::log(product);
    product = 1.0;
  }
  return total + std::log(product);
}

double Mixture::best_xi() const {
  const auto derivatives = [this](double xi) {
    double first = 0.0, second = 0.0;
    for (std::size_t i = 0; i < visual_.size(); ++i) {
      const double term = (visual_[i] - inertial_[i]) / (xi * visual_[i] + (1.0 - xi) * inertial_[i]);
      first += term;
      second -= term * term;
    }
    return std::pair(first, second);
  };
  const double at_zero = derivatives(0.0).first, at_one = derivatives(1.0).first;
  if (at_zero - at_one < 1e-12) return 0.5;  // xi has no effect
  if (at_zero <= 0.0) return 0.0;
  if (at_one >= 0.0) return 1.0;
  std::uintmax_t iterations = 100;
  return boost::math::tools::newton_raphson_iterate(derivatives, 0.5, 0.0, 1.0, 24, iterations);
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
