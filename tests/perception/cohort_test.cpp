#include "vestib/perception/cohort.h"

#include <gtest/gtest.h>

#include "motions.h"
#include "vestib/core/errors.h"
#include "vestib/core/parallel.h"
#include "vestib/core/simd.h"

namespace vestib {
namespace {

Cohort cohort_of(const Motion& motion, const std::vector<PerceptionParameters>& people,
                 const CohortOptions& options = {}) {
  Progress progress;
  return perceive_cohort(motion, people, options, progress);
}

/// Some need shorter steps than others.
std::vector<PerceptionParameters> varied_people(std::size_t count) {
  std::vector<PerceptionParameters> people(count);
  const RandomStream stream(7);
  for (std::size_t i = 0; i < count; ++i) {
    people[i].sensors.canal_tau_s = 3 + 5 * stream.uniform(4 * i);
    people[i].observer.k_w = 2 + 20 * stream.uniform(4 * i + 1);
    people[i].observer.k_f_per_s = 1 + 6 * stream.uniform(4 * i + 2);
    people[i].observer.gravity_g = 0.7 + 0.6 * stream.uniform(4 * i + 3);
  }
  return people;
}

void expect_alike(const Cohort& a, const Cohort& b, double tolerance) {
  for (std::size_t i = 0; i < a.people.size(); ++i) {
    for (const auto field : {&PersonOutcome::rms_tilt_error_deg, &PersonOutcome::peak_tilt_error_deg,
                             &PersonOutcome::rms_rate_error_deg_s, &PersonOutcome::peak_rate_error_deg_s})
      ASSERT_NEAR(a.people[i].*field, b.people[i].*field, tolerance) << "person " << i;
  }
  for (std::size_t quantity = 0; quantity < kFeltQuantities; ++quantity) {
    for (std::size_t moment = 0; moment < a.bands[quantity].size(); ++moment) {
      for (std::size_t edge = 0; edge < kBandShares.size(); ++edge)
        ASSERT_NEAR(a.bands[quantity][moment][edge], b.bands[quantity][moment][edge], tolerance) << quantity;
    }
  }
}

void expect_lanes_match_lone_observers(const Motion& motion,
                                       const std::vector<PerceptionParameters>& people) {
  const Cohort alone =
      cohort_of(motion, people, {.person = {.arithmetic = Arithmetic::reference}, .judged_from_s = 3});
  for_each_simd_target([&] { expect_alike(cohort_of(motion, people, {.judged_from_s = 3}), alone, 0.01); });
}

TEST(Cohort, LanesMatchLoneObserversInDoublePrecision) {
  expect_lanes_match_lone_observers(motion_of(tumbling()), varied_people(67));
}

TEST(Cohort, LanesMatchOnASlowRecordingWithAGapAndNoTruth) {
  Motion motion = motion_of(tumbling(25));
  motion.truth.reset();
  motion.force_before_g.reset();
  motion.restarts = {400};
  expect_lanes_match_lone_observers(motion, varied_people(5));
}

TEST(Cohort, LanesMatchAsTheLightGoesOnAndOff) {
  const Scenario scenario{.segments = {{5, {roll_sine(20, 0.3)}},
                                       {10, {{Channel::light, 1.0}, {Channel::scene_turn, 0.3}}},
                                       {5, {{Channel::light, 0.0}}}}};
  expect_lanes_match_lone_observers(motion_of(scenario), varied_people(5));
}

TEST(Cohort, EachPersonHasNoiseOfTheirOwn) {
  const std::vector<PerceptionParameters> people(19, {.sensors = {.noise_power = 1e-6}});
  const Motion motion = motion_of({.segments = {{10, {roll_sine(20, 0.3)}}}});
  expect_lanes_match_lone_observers(motion, people);
  const Cohort cohort = cohort_of(motion, people);
  EXPECT_NE(cohort.people[0].rms_tilt_error_deg, cohort.people[1].rms_tilt_error_deg);
}

TEST(Cohort, BandsAreQuantilesOfTheLonePercepts) {
  const Motion motion = motion_of(tumbling());
  const std::vector<PerceptionParameters> people = varied_people(10);
  const Cohort cohort = cohort_of(motion, people, {.moments = 41});
  std::vector<double> pitch_deg(people.size());
  for (std::size_t i = 0; i < people.size(); ++i)
    pitch_deg[i] = perceive(motion, people[i]).pitch_deg[cohort.samples[20]];
  EXPECT_EQ(cohort.samples.back(), motion.size() - 1);
  for (std::size_t edge = 0; edge < kBandShares.size(); ++edge)
    EXPECT_NEAR(cohort.bands[kFeltPitch][20][edge], quantile(pitch_deg, kBandShares[edge]), 0.01);
}

TEST(Cohort, ThreadsChangeNothing) {
  const Motion motion = motion_of(tumbling());
  Cohort serial;
  with_threads(1, [&] { serial = cohort_of(motion, varied_people(200)); });
  expect_alike(cohort_of(motion, varied_people(200)), serial, 0.0);
}

TEST(Cohort, TwiceTheEvidenceHalvesTheTimeToAdapt) {
  const Motion motion = motion_of({.segments = {{20}, {100, {{Channel::gravity, 0.5}}}}});
  const Cohort cohort =
      cohort_of(motion, {{.adaptation = {.evidence_rate_hz = 100}}, {.adaptation = {.evidence_rate_hz = 50}}},
                {.person = {.adaptation = Adaptation::grid}});
  const double quick_s = cohort.people[0].transitions.at(0).half_s.value_or(0.0);
  EXPECT_NEAR(cohort.people[1].transitions.at(0).half_s.value_or(0.0) / quick_s, 2.0, 0.05);
  EXPECT_NEAR(cohort.bands[kGravityEstimate].back().front(), 0.5, 0.01);
}

TEST(Cohort, RefusesAPersonOutOfRange) {
  EXPECT_THROW(cohort_of(motion_of(tumbling()), {{}, {.observer = {.k_w = -1}}}), InputError);
}

}  // namespace
}  // namespace vestib
