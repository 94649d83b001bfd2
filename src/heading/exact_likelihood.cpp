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
    std::array<double, 10> series{1.0};
    for (std::size_t i = 1; i < series.size(); ++i)
      series[i] = -series[i - 1] / static_cast<double>(2 * i * (2 * i + 1));
    return series;
  }();
  return angle * polynomial(kSeries, angle * angle);
}

using Trials = ExactTrial<Lanes>;

/// What follows from the difference between the signals. Directions are relative to the visual signal.
struct Geometry {
  Direction inertial, fused;
  Lanes fused_kappa;
};

HWY_INLINE Geometry geometry_at(const Trials& trial, Lanes difference) {
  // Half angles keep their digits near pi, where equal cues cancel.
  const Lanes sine = acute_sine(Lanes(0.5) * difference);
  const Lanes cosine = acute_sine(Lanes(0.5) * (Lanes(kPi) - difference));
  const Lanes one_plus_cosine = (cosine + cosine) * cosine;
  const Direction inertial = {one_plus_cosine - Lanes(1.0), (cosine + cosine) * sine};
  const Lanes x = (trial.kappa_visual - trial.kappa_inertial) + trial.kappa_inertial * one_plus_cosine;
  const Lanes y = trial.kappa_inertial * inertial.y;
  const Direction fused = normalised(x, y);
  return {inertial, fused, x * fused.x + y * fused.y};
}

/// The joint density of the signals, if the response lies at `turn` from the visual one.
HWY_INLINE Folded responding(const Trials& trial, const Direction& inertial, const Direction& turn,
                             Lanes weight) {
  const Lanes x = inertial.x * turn.x + inertial.y * turn.y, y = inertial.y * turn.x - inertial.x * turn.y;
  return {trial.visual_x * turn.x + (trial.inertial_x * x - trial.kappa_sum),
          trial.visual_y * turn.y - trial.inertial_y * y, weight};
}

/// The same, if it is the visual signal itself, or the inertial.
HWY_INLINE Folded responding(const Trials& trial, const Direction& inertial, Cue cue, Lanes weight) {
  const Lanes own_x = cue == kVisual ? trial.visual_x : trial.inertial_x;
  const Lanes other_x = cue == kVisual ? trial.inertial_x : trial.visual_x;
  const Lanes other_y = cue == kVisual ? trial.inertial_y : trial.visual_y;
  return {other_x * inertial.x + (own_x - trial.kappa_sum), other_y * inertial.y, weight};
}

enum class Branches { fused, lone, averaged, matched };

template <Branches kBranches>
struct Integrand {
  static constexpr std::size_t kCount = kBranches == Branches::fused     ? 1
                                        : kBranches == Branches::matched ? 3
                                                                         : 2;

  // The average turns fastest, and is the least smooth. The others' true errors are a hundredth of their
  // estimates or less.
  static constexpr double kFirstWidthSd = kBranches == Branches::averaged  ? 1.5
                                          : kBranches == Branches::matched ? 2.5
                                                                           : 4.0;
  static constexpr double kTolerance = kBranches == Branches::averaged ? 3e-7 : 1e-5;

  const Trials& trial;
  double log_prior_odds;
  const BesselSeries& bessel = bessel_series();

  // Short loops over all the nodes let the CPU overlap them; one long loop waits on its own square roots.
  HWY_INLINE void operator()(const AtNodes<Lanes>& differences,
                             std::array<AtNodes<Folded>, kCount>& terms) const {
    constexpr std::size_t kNodes = QuadratureRule::kNodes;
    const Lanes one(1.0);
    AtNodes<Geometry> at;
    for (std::size_t i = 0; i < kNodes; ++i) at[i] = geometry_at(trial, differences[i]);
    if constexpr (kBranches == Branches::fused) {
      for (std::size_t i = 0; i < kNodes; ++i)
        terms[0][i] = responding(trial, at[i].inertial, at[i].fused, one);
    } else {
      const Lanes offset = Lanes(log_prior_odds) - trial.log_i0_product;
      AtNodes<Lanes> i0, odds;
      for (std::size_t i = 0; i < kNodes; ++i) i0[i] = scaled_bessel(bessel.i0, at[i].fused_kappa);
      for (std::size_t i = 0; i < kNodes; ++i) odds[i] = i0[i] * exp_or_tiny(at[i].fused_kappa + offset);
      for (std::size_t i = 0; i < kNodes; ++i) {
        const auto& [inertial, fused, fused_kappa] = at[i];
        if constexpr (kBranches == Branches::averaged) {
          const Lanes x = odds[i] * fused.x, y = odds[i] * fused.y;
          terms[kVisual][i] = responding(trial, inertial, normalised(x + one, y), one);
          terms[kInertial][i] = responding(trial, inertial, normalised(x + inertial.x, y + inertial.y), one);
        } else {
          const Lanes two_causes = one / (one + odds[i]);
          for (const Cue cue : kCues) terms[cue][i] = responding(trial, inertial, cue, two_causes);
          terms[2][i] = responding(trial, inertial, fused, i0[i] * two_causes);
          terms[2][i].even = terms[2][i].even + (fused_kappa + offset);  // the odds themselves may underflow
        }
      }
    }
  }
};

template <>
HWY_INLINE void Integrand<Branches::lone>::operator()(const AtNodes<Lanes>& differences,
                                                      std::array<AtNodes<Folded>, 2>& terms) const {
  for (std::size_t i = 0; i < differences.size(); ++i) {
    const Direction inertial = geometry_at(trial, differences[i]).inertial;
    for (const Cue cue : kCues) terms[cue][i] = responding(trial, inertial, cue, Lanes(1.0));
  }
}

/// Starts with pieces a few standard deviations wide as far as the odds of one cause can matter, wider ones
/// beyond, and ever narrower ones toward pi where the fused signal swings round.
template <Branches kBranches>
HWY_INLINE auto integrate(const Trials& trial, Lanes from, Lanes to, double log_prior_odds = 0.0,
                          Lanes log_known = Lanes(kLogOfNothing)) {
  const Integrand<kBranches> integrand{trial, log_prior_odds};
  Quadrature quadrature(integrand, any_negative(Lanes(kSharpKappaSum) - trial.kappa_sum));
  const Lanes sd = trial.difference_sd_rad, pi(kPi);
  const Lanes width = min(Lanes(Integrand<kBranches>::kFirstWidthSd) * sd,
                          Lanes(kBranches == Branches::averaged ? 0.8 : 1.3));
  Lanes swing = kBranches == Branches::lone ? pi : Lanes(8.0) * trial.reversal_width_rad;
  if constexpr (kBranches == Branches::averaged) {
    // A swing with no weight in the average cannot matter; at even odds, the average itself swings round.
    const Lanes least = abs(trial.kappa_visual - trial.kappa_inertial);
    const Lanes log_odds = least + log_of(scaled_bessel(integrand.bessel.i0, least)) + Lanes(log_prior_odds) -
                           trial.log_i0_product;
    swing = select(log_odds < Lanes(-20.0), pi,
                   max(min(swing, pi) * min(abs(log_odds), Lanes(1.0)), Lanes(1e-9)));
  }
  while (any_negative(from - to)) {
    const Lanes step = select(from < Lanes(5.0) * sd, width, max(from, width));
    Lanes next = select(from + Lanes(1.3) * step < to, from + step, to);
    next = select(swing < pi - from, min(next, pi - Lanes(0.25) * (pi - from)), next);
    quadrature.add(from, next);
    from = next;
  }
  return quadrature.log_integrals(log_known);
}

/// The difference between the signals, from 0 to pi, up to which one cause is at least as likely as two.
HWY_INLINE Lanes difference_at_even_odds(const Trials& trial, double log_prior_odds) {
  const BesselSeries& bessel = bessel_series();
  const Lanes target = trial.log_i0_product - Lanes(log_prior_odds), zero(0.0);
  const Lanes most = trial.kappa_sum, least = abs(trial.kappa_visual - trial.kappa_inertial);
  // log I0 is convex, so Newton's steps from above never pass the fused kappa that they seek.
  Lanes kappa = most, excess = zero;
  for (int i = 0; i < 100; ++i) {
    const Lanes i0 = scaled_bessel(bessel.i0, kappa), before = kappa;
    excess = kappa + log_of(i0) - target;
    kappa = max(least, kappa - max(excess, zero) * i0 / max(scaled_bessel(bessel.i1, kappa), Lanes(1e-9)));
    if (!any_negative(Lanes(1e-5) * min(kappa, most - kappa) - (before - kappa))) break;
  }
  const Lanes inside =
      Lanes(2.0) * atan2(sqrt((most - kappa) * (most + kappa)), sqrt((kappa - least) * (kappa + least)));
  return select(least < kappa, min(inside, Lanes(kPi)), select(excess < zero, zero, Lanes(kPi)));
}

HWY_INLINE PerCue<Lanes> unnormalised_densities(const Trials& trial, Model model, double log_prior_odds) {
  const Lanes zero(0.0), pi(kPi);
  if (model == Model::ss) return {trial.log_visual_alone, trial.log_inertial_alone};
  if (model == Model::ma) return integrate<Branches::averaged>(trial, zero, pi, log_prior_odds);
  if (model == Model::pm) {
    const auto [visual, inertial, fused] = integrate<Branches::matched>(trial, zero, pi, log_prior_odds);
    return {log_sum(visual, fused), log_sum(inertial, fused)};
  }
  const Lanes edge = model == Model::mi ? pi : difference_at_even_odds(trial, log_prior_odds);
  const auto [fused] = integrate<Branches::fused>(trial, zero, edge);
  const auto fuses = zero < edge;
  const auto [visual, inertial] = integrate<Branches::lone>(trial, select(fuses, edge, pi), pi, 0.0, fused);
  return {select(fuses, visual, trial.log_visual_alone), select(fuses, inertial, trial.log_inertial_alone)};
}

void exact_densities(std::span<const ExactTrial<double>> trials, Model model, double log_prior_odds,
                     BranchDensity* densities) {
  for (std::size_t first = 0; first < trials.size(); first += kLanes<Lanes>) {
    const std::size_t left = trials.size() - first;
    const auto trial = gather_lanes<Trials, Lanes>(&trials[first], left);
    PerCue<Lanes> found = unnormalised_densities(trial, model, log_prior_odds);
    for (Lanes& density : found) density = density - trial.log_normaliser;
    scatter_lanes<Lanes>(found, densities + first, left);
  }
}

}  // namespace vestib::heading::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vestib::heading {

HWY_EXPORT(exact_densities);

Likelihood exact_likelihood(std::span<const Observation> observations) {
  // Lanes wait for each other, so trials that need about as many pieces go side by side.
  using Numbered = std::pair<std::size_t, ExactTrial<double>>;
  const auto sorted = std::make_shared<std::vector<Numbered>>();
  sorted->reserve(observations.size());
  for (const Observation& observation : observations)
    sorted->emplace_back(sorted->size(), exact_trial(observation));
  std::ranges::stable_sort(*sorted, {}, [](const Numbered& each) { return difficulty(each.second); });
  return [sorted](Model model, double p_common, IndexRange range) {
    if (infers_cause(model) && p_common <= 0.0) model = Model::ss;
    if (infers_cause(model) && p_common >= 1.0) model = Model::mi;
    std::vector<std::size_t> places;
    std::vector<ExactTrial<double>> trials;
    places.reserve(range.size());
    trials.reserve(range.size());
    for (const auto& [index, trial] : *sorted) {
      if (index < range.begin || index >= range.end) continue;
      places.push_back(index - range.begin);
      trials.push_back(trial);
    }
    const FlushDenormals flush;
    std::vector<BranchDensity> found(range.size()), densities(range.size());
    HWY_DYNAMIC_DISPATCH(exact_densities)(trials, model, std::log(p_common / (1.0 - p_common)), found.data());
    for (std::size_t i = 0; i < found.size(); ++i) densities[places[i]] = found[i];
    return densities;
  };
}

}  // namespace vestib::heading
#endif
