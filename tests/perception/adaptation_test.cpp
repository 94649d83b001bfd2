#include <gtest/gtest.h>

#include <numeric>

#include "perception/motions.h"
#include "support/refusal.h"
#include "vestib/core/simd.h"
#include "vestib/perception/transitions.h"

namespace vestib {
namespace {

const PerceptionParameters kAsInThePaper{.adaptation = {.evidence_rate_hz = 100}};

Scenario change_to(double gravity_g, const Change& sine, double stay_s = 100) {
  return {{{20, {sine}}, {stay_s, {{Channel::gravity, gravity_g}}}}};
}

Transition last_change(const Scenario& scenario, const PerceptionParameters& parameters = kAsInThePaper,
                       std::uint64_t seed = 1) {
  const Motion motion = motion_of(scenario);
  return find_transitions(motion, perceive(motion, parameters, {Adaptation::grid, seed})).back();
}

TEST(Adaptation, TimesAndFinalEstimatesMatchTheTestValues) {
  struct Case {
    double gravity_g, roll_deg, roll_hz, half_s, final_g;
  };
  for (const Case& c : {Case{0.5, 30, 0.25, 18.1, 0.488},
                        {0.2, 30, 0.25, 7.5, 0.176},
                        {1.5, 30, 0.25, 18.6, 1.496},
                        {0.5, 0, 0.25, 21.4, 0.501},
                        {0.5, 15, 0.25, 20.4, 0.497},
                        {0.5, 45, 0.25, 15.3, 0.474},
                        {0.5, 30, 0.5, 15.7, 0.468}}) {
    const Transition change = last_change(change_to(c.gravity_g, roll_sine(c.roll_deg, c.roll_hz)));
    EXPECT_NEAR(change.half_s.value_or(0), c.half_s, 0.2);
    EXPECT_NEAR(change.final_estimate_g, c.final_g, 0.003);
  }
}

TEST(Adaptation, TranslationAndYawHardlyMatter) {
  EXPECT_NEAR(
      last_change(change_to(0.5, {Channel::left, 0.0, 1 / kStandardGravity_m_s2, 0.25})).half_s.value_or(0),
      21.8, 0.2);
  EXPECT_NEAR(last_change(change_to(0.5, {Channel::yaw, 0.0, radians(30), 0.25})).half_s.value_or(0), 21.2,
              0.2);
}

TEST(Adaptation, TrainingStartsAdaptationSoonerButDoesNotEndItLater) {
  const auto after = [](double first_g, double second_g) {
    Scenario scenario{{{0, {roll_sine(30, 0.25)}}}};
    for (int i = 0; i < 20; ++i)
      scenario.segments.push_back({10, {{Channel::gravity, i % 2 == 0 ? first_g : second_g}}});
    scenario.segments.push_back({50, {{Channel::gravity, 0.5}}});
    return last_change(scenario);
  };
  const Transition trained = after(0.6, 1.8), direct = after(1.2, 1.2);
  EXPECT_NEAR(trained.tenth_s.value_or(0), 5.7, 0.2);
  EXPECT_NEAR(direct.tenth_s.value_or(0), 7.4, 0.2);
  EXPECT_LT(trained.nine_tenths_s, direct.nine_tenths_s);
}

// With noise a test value is one draw, so it must lie among ours; at the least noise they all agree.
TEST(Adaptation, NoiseDelaysTheStartAndLeavesTheEstimateHigh) {
  for (const auto& [power, tenth_s] : {std::pair(1e-8, 17.2), {1e-4, 17.8}, {1e-3, 22.1}, {1e-2, 44.8}}) {
    PerceptionParameters parameters = kAsInThePaper;
    parameters.sensors.noise_power = power;
    std::vector<double> starts_s;
    for (std::uint64_t seed = 1; seed <= 60; ++seed) {
      const Transition change = last_change(change_to(0.5, roll_sine(15, 0.125)), parameters, seed);
      starts_s.push_back(change.tenth_s.value_or(HUGE_VAL));
      EXPECT_EQ(change.final_estimate_g > 0.55, power >= 1e-3) << power;
    }
    EXPECT_LT(std::ranges::min(starts_s), tenth_s + 0.2) << power;
    EXPECT_GT(std::ranges::max(starts_s), tenth_s - 0.2) << power;
  }
}

// Upright and still under newman2009, hypothesis G has the conflict (G - g) / 5 and no other, so the
// posterior is a closed form once the floor is too low to matter.
TEST(Adaptation, AStillHeadFollowsBayesRuleInClosedForm) {
  const PerceptionParameters parameters{
      .observer = {.gravity_g = 1.25, .k_a_utricle = -4},
      .adaptation = {
          .evidence_rate_hz = 5, .grid_low_g = 1, .grid_high_g = 2, .hypotheses = 2, .floor = 1e-50}};
  const Percept percept = perceive(motion_of({{{30}}, 1.8}), parameters, {Adaptation::grid});
  for (const double time_s : {0.0, 10.0, 30.0}) {
    const double odds = std::exp(0.5 * 5 * time_s * (0.8 * 0.8 - 0.2 * 0.2) / 25) / 3;
    EXPECT_NEAR(percept.gravity_estimate_g[at(time_s)], 1 + odds / (1 + odds), 1e-5);
  }
}

TEST(Adaptation, TheDefaultRatePutsHalfOfAHalvingAtAboutTenMinutes) {
  EXPECT_NEAR(last_change(change_to(0.5, roll_sine(30, 0.25), 900), {}).half_s.value_or(0), 600, 30);
}

TEST(Adaptation, TheMostProbableHypothesisJumps) {
  PerceptionParameters parameters = kAsInThePaper;
  parameters.adaptation.estimator = Estimator::map;
  const Percept percept =
      perceive(motion_of(change_to(0.5, roll_sine(0, 0))), parameters, {Adaptation::grid});
  for (const float estimate_g : percept.gravity_estimate_g)
    ASSERT_NEAR(estimate_g, std::round(10 * estimate_g) / 10, 1e-6);
  EXPECT_FLOAT_EQ(percept.gravity_estimate_g[at(35)], 1.0F);
  EXPECT_FLOAT_EQ(percept.gravity_estimate_g.back(), 0.5F);
}

TEST(Adaptation, LanesAgreeWithTheDoublePrecisionReferenceOnEveryTarget) {
  Scenario lit = tumbling();
  lit.segments[1].changes.push_back({Channel::light, 1.0});
  const Scenario inverted{{{10, {roll_sine(20, 0.2)}}, {20, {{Channel::load, -1.0}}}}};
  for (const auto& [scenario, hypotheses, rate_hz] :
       {std::tuple(tumbling(), 20, 100.0), {lit, 7, 3.0}, {inverted, 33, 3000.0}}) {
    const Motion motion = motion_of(scenario);
    const PerceptionParameters parameters{
        .sensors = {.noise_power = 1e-7},
        .adaptation = {.evidence_rate_hz = rate_hz, .hypotheses = hypotheses}};
    const Percept reference =
        perceive(motion, parameters, {.adaptation = Adaptation::grid, .arithmetic = Arithmetic::reference});
    for_each_simd_target([&] {
      const Percept lanes = perceive(motion, parameters, {Adaptation::grid});
      double worst_deg = 0.0;
      for (std::size_t i = 0; i < motion.size(); ++i)
        worst_deg = std::max(worst_deg, degrees(angle_between_rad(lanes.down[i], reference.down[i])));
      EXPECT_LT(worst_deg, 0.02) << simd_target();
      EXPECT_LT(largest_difference(lanes.pitch_deg, reference.pitch_deg), 0.02) << simd_target();
      EXPECT_LT(largest_difference(lanes.tilt_error_deg, reference.tilt_error_deg), 0.02) << simd_target();
      EXPECT_LT(largest_difference(lanes.gravity_estimate_g, reference.gravity_estimate_g), 0.002)
          << simd_target();
      EXPECT_LT(largest_difference(lanes.accel_g.axes[2], reference.accel_g.axes[2]), 0.002) << simd_target();
    });
  }
}

TEST(Adaptation, ThePosteriorIsKeptAtAboutAThousandTimesUnlessAskedForInFull) {
  const Motion motion = motion_of(tumbling());
  for (const bool full : {false, true}) {
    const Percept percept =
        perceive(motion, kAsInThePaper, {.adaptation = Adaptation::grid, .full_posterior = full});
    const Posterior& posterior = percept.posterior;
    EXPECT_TRUE(full ? posterior.samples.size() == motion.size() : posterior.samples.size() <= 1001);
    for (std::size_t row = 0; row < posterior.samples.size(); ++row) {
      const float* p = &posterior.probability[20 * row];
      ASSERT_NEAR(std::reduce(p, p + 20, 0.0), 1.0, 1e-6);
      ASSERT_GT(*std::min_element(p, p + 20), 0.999e-6);
      ASSERT_NEAR(std::inner_product(p, p + 20, posterior.dimensions[0].values.begin(), 0.0),
                  percept.gravity_estimate_g[posterior.samples[row]], 1e-5);
    }
  }
}

TEST(Adaptation, ImpossibleGridsAreRefused) {
  EXPECT_REFUSED(Perceiver({.adaptation = {.grid_low_g = 3}}, {Adaptation::grid}), "must be below");
  EXPECT_REFUSED(Perceiver({.adaptation = {.floor = 0.1}}, {Adaptation::grid}), "0.5 or less");
  EXPECT_REFUSED(Perceiver({.adaptation = {.hypotheses = 1000000}}, {Adaptation::grid}), "2 to 10000");
}

}  // namespace
}  // namespace vestib
