// With d the inertial signal minus the visual, every model responds with the visual signal plus a turn h(d).
// So p(r) is the integral over d of vm(r - h - mu_V; kappa_V) vm(r - h + d - mu_I; kappa_I). h is odd in d,
// which folds the circle onto [0, pi], and it is carried as a unit vector, which spares all trigonometry.
#include <algorithm>
#include <memory>

#include "vestib/core/simd.h"
#include "vestib/heading/circular.h"
#include "vestib/heading/likelihood.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "heading/exact_likelihood.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include "heading/exact_trial.h"
#include "heading/quadrature-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vestib::heading::HWY_NAMESPACE {

struct Direction {
  Lanes x, y;
};

HWY_INLINE Direction normalised(Lanes x, Lanes y) {
  const Lanes scale = inverse_sqrt(x * x + y * y + Lanes(1e-200));
  return {x * scale, y * scale};
}

/// Taylor's series, good to rounding error up to a right angle, for half the work of a general sine.
HWY_INLINE Lanes acute_sine(Lanes angle) {
  static constexpr auto kSeries = [] {
    std::array<double, 12> series{1.0};
    for (std::size_t i = 1; i < series.size(); ++i)
      series[i] = -series[i - 1] / static_cast<double>(2 * i * (2 * i + 1));
    return series;
  }();
  return angle * polynomial(kSeries, angle * angle);
}

/// What follows from the difference between the signals. Directions are relative to the visual signal.
struct Geometry {
  HWY_INLINE Geometry(const ExactTrial& exact_trial, Lanes difference) : trial(exact_trial) {
    // Half angles keep their digits near pi, where equal cues cancel.
    const Lanes sine = acute_sine(Lanes(0.5) * difference);
    const Lanes cosine = acute_sine(Lanes(0.5) * (Lanes(kPi) - difference));
    const Lanes one_plus_cosine = Lanes(2.0) * cosine * cosine, kappa(trial.kappa_inertial);
    inertial = {one_plus_cosine - Lanes(1.0), Lanes(2.0) * sine * cosine};
    const Direction sum = {Lanes(trial.kappa_visual - trial.kappa_inertial) + kappa * one_plus_cosine,
                           kappa * inertial.y};
    fused = normalised(sum.x, sum.y);
    fused_kappa = sum.x * fused.x + sum.y * fused.y;
  }

  /// The joint density of the signals, if the response lies at `turn` from the visual one.
  HWY_INLINE Folded responding(const Direction& turn, Lanes weight) const {
    const Lanes x = inertial.x * turn.x + inertial.y * turn.y, y = inertial.y * turn.x - inertial.x * turn.y;
    return {Lanes(trial.visual_x) * turn.x + Lanes(trial.inertial_x) * x - Lanes(trial.kappa_sum()),
            Lanes(trial.visual_y) * turn.y - Lanes(trial.inertial_y) * y, weight};
  }

  const ExactTrial& trial;
  Direction visual = {Lanes(1.0), Lanes(0.0)};
  Direction inertial, fused;
  Lanes fused_kappa;
};

enum class Branches { fused, lone, averaged, matched };

template <Branches kBranches>
struct Integrand {
  static constexpr std::size_t kCount = kBranches == Branches::fused     ? 1
                                        : kBranches == Branches::matched ? 3
                                                                         : 2;

  const ExactTrial& trial;
  double log_prior_odds;
  const BesselSeries& bessel = bessel_series();

  HWY_INLINE std::array<Folded, kCount> operator()(Lanes difference) const {
    const Geometry at(trial, difference);
    const Lanes one(1.0);
    if constexpr (kBranches == Branches::fused) {
      return {at.responding(at.fused, one)};
    } else if constexpr (kBranches == Branches::lone) {
      return {at.responding(at.visual, one), at.responding(at.inertial, one)};
    } else {
      const Lanes odds_exponent = at.fused_kappa + Lanes(log_prior_odds - trial.log_i0_product());
      const Lanes odds_factor = scaled_bessel(bessel.i0, at.fused_kappa);
      const Lanes odds = odds_factor * exp_or_tiny(odds_exponent);
      if constexpr (kBranches == Branches::averaged) {
        const Lanes x = odds * at.fused.x, y = odds * at.fused.y;
        return {at.responding(normalised(x + one, y), one),
                at.responding(normalised(x + at.inertial.x, y + at.inertial.y), one)};
      } else {
        const Lanes two_causes = one / (one + odds);
        Folded fused = at.responding(at.fused, odds_factor * two_causes);
        fused.even = fused.even + odds_exponent;  // the odds themselves may underflow
        return {at.responding(at.visual, two_causes), at.responding(at.inertial, two_causes), fused};
      }
    }
  }
};

template <Branches kBranches>
HWY_INLINE auto integrate(const ExactTrial& trial, double from, double to, double log_prior_odds = 0.0) {
  using Function = Integrand<kBranches>;
  const Function integrand{trial, log_prior_odds};
  const Cuts cuts = first_cuts(trial, from, to, kBranches == Branches::averaged ? 1.75 : 3.0,
                               /*with_fusion=*/kBranches != Branches::lone);
  return Quadrature<Function::kCount, Function>(integrand, trial.is_sharp()).log_integrals(cuts.all());
}

HWY_INLINE BranchDensity unnormalised_density(const ExactTrial& trial, Model model, double log_prior_odds) {
  if (model == Model::ma) {
    const auto [visual, inertial] = integrate<Branches::averaged>(trial, 0.0, kPi, log_prior_odds);
    return {visual, inertial};
  }
  if (model == Model::pm) {
    const auto [visual, inertial, fused] = integrate<Branches::matched>(trial, 0.0, kPi, log_prior_odds);
    return {log_add(visual, fused), log_add(inertial, fused)};
  }
  const double fused_up_to = model == Model::mi   ? kPi
                             : model == Model::ss ? 0.0
                                                  : difference_at_even_odds(trial, log_prior_odds);
  if (fused_up_to <= 0.0) return trial.segregated;
  const auto [fused] = integrate<Branches::fused>(trial, 0.0, fused_up_to);
  if (fused_up_to >= kPi) return {fused, fused};
  const auto [visual, inertial] = integrate<Branches::lone>(trial, fused_up_to, kPi);
  return {log_add(visual, fused), log_add(inertial, fused)};
}

void exact_densities(std::span<const ExactTrial> trials, Model model, double log_prior_odds,
                     BranchDensity* densities) {
  for (const ExactTrial& trial : trials) {
    const BranchDensity density = unnormalised_density(trial, model, log_prior_odds);
    const double log_normaliser = trial.log_scaled_i0_product + 2.0 * std::log(2.0 * kPi);
    *densities++ = {density.log_visual - log_normaliser, density.log_inertial - log_normaliser};
  }
}

}  // namespace vestib::heading::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vestib::heading {

HWY_EXPORT(exact_densities);

Likelihood exact_likelihood(std::span<const Observation> observations) {
  const auto trials = std::make_shared<std::vector<ExactTrial>>(observations.begin(), observations.end());
  return [trials](Model model, double p_common, IndexRange range) {
    if (infers_cause(model) && p_common <= 0.0) model = Model::ss;
    if (infers_cause(model) && p_common >= 1.0) model = Model::mi;
    const FlushDenormals flush;
    std::vector<BranchDensity> densities(range.size());
    HWY_DYNAMIC_DISPATCH(exact_densities)
    (std::span(*trials).subspan(range.begin, range.size()), model, std::log(p_common / (1.0 - p_common)),
     densities.data());
    return densities;
  };
}

}  // namespace vestib::heading
#endif
