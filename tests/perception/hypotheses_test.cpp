#include <gtest/gtest.h>

#include "perception/motions.h"
#include "support/refusal.h"
#include "vestib/core/simd.h"

namespace vestib {
namespace {

const PerceiveOptions kParticles{Adaptation::particles};

PerceptionParameters quick(Preset preset = Preset::clark2015) {
  return {.observer = observer_preset(preset), .adaptation = {.evidence_rate_hz = 100}};
}

TEST(Particles, FindAnyGravityWithTheHeadStill) {
  for (const Preset preset : {Preset::clark2015, Preset::newman2009}) {
    for (const double gravity_g : {0.166, 0.38, 2.7}) {
      const Percept percept =
          perceive(motion_of({{{20}, {400, {{Channel::gravity, gravity_g}}}}}), quick(preset), kParticles);
      EXPECT_NEAR(percept.gravity_estimate_g[at(19)], 1.0, 0.015);
      for (const double time_s : {120.0, 200.0, 420.0})
        EXPECT_NEAR(percept.gravity_estimate_g[at(time_s)], gravity_g, 0.015) << time_s;
    }
  }
}

TEST(Particles, FollowRepeatedChangesAndWeightlessnessWithoutCollapsing) {
  const std::vector<double> levels_g = {0.0, 1.0, 0.166, 2.7, 0.0, 0.38, 6.0, 1.0};
  Scenario scenario;
  for (const double level_g : levels_g) scenario.segments.push_back({300, {{Channel::gravity, level_g}}});
  const Percept percept = perceive(motion_of(scenario), quick(Preset::newman2009), kParticles);
  for (std::size_t i = 0; i < levels_g.size(); ++i)
    EXPECT_NEAR(percept.gravity_estimate_g[30000 * (i + 1) - 1], levels_g[i], 0.015) << i;
  const std::vector<double>& values_g = percept.posterior.dimensions[0].values;
  for (std::size_t first = 0; first < values_g.size(); first += 20)
    ASSERT_GT(values_g[first + 19] - values_g[first], 0.01);
}

// At rest under newman2009 the conflict is a fifth of the error, so a cloud of SD s closes in at rate * s^2
// / 25.
TEST(Particles, CloseInAtTheRateThatTheirSpreadImplies) {
  const Percept percept = perceive(motion_of({{{1000}}, 1.5}), with_preset(Preset::newman2009), kParticles);
  EXPECT_NEAR(1.5 - percept.gravity_estimate_g.back(), 0.5 * std::exp(-3 * 0.12 * 0.12 / 25 * 1000), 0.002);
}

TEST(Particles, LanesAgreeWithTheReferenceOnEveryTarget) {
  const Motion motion = motion_of(tumbling());
  const Percept reference =
      perceive(motion, quick(), {.adaptation = Adaptation::particles, .arithmetic = Arithmetic::reference});
  for_each_simd_target([&] {
    const Percept lanes = perceive(motion, quick(), kParticles);
    EXPECT_LT(largest_difference(lanes.gravity_estimate_g, reference.gravity_estimate_g), 0.002)
        << simd_target();
    EXPECT_LT(largest_difference(lanes.tilt_error_deg, reference.tilt_error_deg), 0.02) << simd_target();
  });
}

TEST(Hypotheses, GravityAndCanalGainAreLearnedTogether) {
  const Motion motion = motion_of({{{600, {roll_sine(20, 0.5)}}}, 0.6});
  PerceptionParameters parameters = quick(Preset::newman2009);
  parameters.sensors.canal_gain = 0.5;
  parameters.adaptation.sigma_tilt_rad = 0.3;
  parameters.adaptation.sigma_rate_rad_s = 1000;
  for (const auto& [adaptation, count] : {std::pair(Adaptation::grid, 11), {Adaptation::particles, 5}}) {
    const Percept percept = perceive(
        motion, parameters,
        {.adaptation = adaptation,
         .dimensions = {{"observer.gravity_g", 0.2, 1.2, count}, {"observer.canal_gain", 0.2, 1.2, count}}});
    EXPECT_NEAR(percept.gravity_estimate_g.back(), 0.6, 0.02);
    EXPECT_NEAR(percept.other_estimates.at(0).values.back(), 0.5, 0.02);
  }
}

TEST(Changes, ALossOfCanalGainScalesFeltYawUnlessTheBrainKnowsOfIt) {
  const Motion motion = motion_of({{{200, {{Channel::turn, 0.0, radians(30), 0.5}}}}});
  const auto peak_deg_s = [&](const std::vector<ParameterChange>& changes, double time_s) {
    return perceive(motion, {}, {.changes = changes}).rate_deg_s[at(time_s + 0.5)].z;
  };
  const ParameterChange sudden{"sensors.canal_gain", 0.5, 20, 20}, slow{"sensors.canal_gain", 0.5, 0, 200};
  EXPECT_EQ(peak_deg_s({sudden}, 18), peak_deg_s({}, 18));
  EXPECT_NEAR(peak_deg_s({sudden}, 180) / peak_deg_s({}, 180), 0.5, 0.005);
  EXPECT_NEAR(peak_deg_s({slow}, 100) / peak_deg_s({}, 100), 0.75, 0.005);
  EXPECT_NEAR(peak_deg_s({sudden, {"observer.canal_gain", 0.5, 20, 20}}, 180), 30, 0.5);
}

TEST(Hypotheses, ImpossibleOnesAreRefused) {
  const auto start = [](const std::vector<Dimension>& dimensions,
                        const std::vector<ParameterChange>& changes = {}) {
    return Perceiver({}, {.adaptation = Adaptation::grid, .dimensions = dimensions, .changes = changes});
  };
  EXPECT_REFUSED(start({{"sensors.canal_gain", 0, 1, 5}}), "what the brain believes");
  EXPECT_REFUSED(start({{"observer.kw", 1, 2, 5}}), "did you mean 'observer.k_w'");
  EXPECT_REFUSED(start({{"observer.k_w", 0, 2, 5}}), "0.1 to 100");
  EXPECT_REFUSED(start({{"observer.k_w", 1, 2, 500}, {"observer.k_wf", 0, 1, 500}}), "10000 hypotheses");
  EXPECT_REFUSED(start({}, {{"observer.gravity_g", 2, 5, 5}}), "being learned");
  EXPECT_REFUSED(start({}, {{"adaptation.estimator", 1, 5, 5}}), "vary smoothly");
}

}  // namespace
}  // namespace vestib
