#include "vestib/balance/chair.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "support/refusal.h"
#include "vestib/balance/recoverable.h"
#include "vestib/core/units.h"

namespace vestib {
namespace {

constexpr ChairParameters kFree = {
    .response = 1, .lag_s = 0, .max_velocity_deg_s = 999, .max_acceleration_deg_s2 = 1e6};

ChairState after(const ChairParameters& chair, ChairState state, double push, double duration_s) {
  for (long i = 0; i < std::lround(duration_s / kChairStep_s); ++i) state = advance_chair(chair, state, push);
  return state;
}

TEST(Chair, SmallAnglesGrowAtTheRootOfTheConstant) {
  const double rate_per_s = std::sqrt(radians(600.0));
  EXPECT_NEAR(rate_per_s / (2 * kPi), 0.52, 0.005);  // as the paper has it
  EXPECT_NEAR(after(kFree, {0.001}, 0, 1.0).angle_deg / 0.001, std::cosh(rate_per_s), 1e-4);
}

TEST(Chair, FallsWithoutGainingEnergy) {
  const ChairState end = after(kFree, {10}, 0, 0.8);
  const double released = 600 * degrees(std::cos(radians(10)) - std::cos(radians(end.angle_deg)));
  EXPECT_GT(end.angle_deg, 60);
  EXPECT_NEAR(0.5 * end.velocity_deg_s * end.velocity_deg_s / released, 1.0, 1e-5);
}

TEST(Chair, FollowsARampOfVelocityWithItsLag) {
  const ChairParameters chair{.pendulum_deg_s2 = 0};
  const double ramp = chair.response * chair.stick_deg_s2 * 0.2, lag_s = chair.lag_s;
  const ChairState end = after(chair, {}, 0.2, 1.0);
  EXPECT_NEAR(end.velocity_deg_s, ramp, 1e-9);
  EXPECT_NEAR(end.rate_deg_s, ramp * (1 + lag_s * std::expm1(-1 / lag_s)), 1e-4);
  EXPECT_NEAR(end.angle_deg, ramp * (0.5 - lag_s - lag_s * lag_s * std::expm1(-1 / lag_s)), 1e-4);
}

TEST(Chair, TheIdealOneTakesAnIncrementAndThenCoasts) {
  ChairParameters chair = chair_preset(ChairPreset::ideal);
  chair.pendulum_deg_s2 = 0;
  const ChairState next = advance_chair(chair, {}, 0.1);
  EXPECT_NEAR(next.velocity_deg_s, 1.9, 1e-12);
  EXPECT_NEAR(next.angle_deg, 1.9 * kChairStep_s, 1e-12);
}

TEST(Chair, KeepsToItsLimits) {
  for (const ChairPreset preset : {ChairPreset::fitted, ChairPreset::ideal}) {
    const ChairParameters chair = chair_preset(preset);
    EXPECT_NEAR(after(chair, {}, 1, 0.2).velocity_deg_s / 0.2, chair.max_acceleration_deg_s2, 2.5);
    ChairParameters level = chair;
    level.pendulum_deg_s2 = 0;
    EXPECT_EQ(after(level, {}, -1, 3.0).velocity_deg_s, -chair.max_velocity_deg_s);
  }
}

TEST(Chair, RefusesALagThatItsStepsCannotResolve) {
  EXPECT_REFUSED(check_chair({.lag_s = 0.001}), "chair.lag_s");
}

TEST(Region, WithoutLimitsItIsWhereTheStickCanTakeAllTheEnergy) {
  const RecoverableRegion region = recoverable_region(kFree);
  for (std::size_t i = 0; i < region.angle_deg.size(); ++i) {
    const double from_deg = region.angle_deg[i];
    const double work = kFree.stick_deg_s2 * (60 - from_deg) -
                        600 * degrees(std::cos(radians(from_deg)) - std::cos(radians(60)));
    // The boundary is looked for once a step, which can miss 0.02° of overshoot.
    EXPECT_NEAR(region.highest_deg_s[i], std::sqrt(2 * work), 0.4) << from_deg;
    EXPECT_EQ(region.lowest_deg_s[region.angle_deg.size() - 1 - i], -region.highest_deg_s[i]);
  }
}

TEST(Region, ALimitOnAccelerationGivesABrakingDistance) {
  ChairParameters chair = kFree;
  chair.max_acceleration_deg_s2 = 180;
  const double fastest = std::sqrt(2 * 180 * 40.0);
  EXPECT_TRUE(is_savable(chair, {20, fastest - 0.1, fastest - 0.1}));
  EXPECT_FALSE(is_savable(chair, {20, fastest + 0.1, fastest + 0.1}));
}

TEST(Region, AWeakStickCannotHoldTheChairBeyondItsBalanceOfForces) {
  const ChairParameters chair{.stick_deg_s2 = 300};  // 600 sin 30°
  EXPECT_TRUE(is_savable(chair, {29.9}));
  EXPECT_FALSE(is_savable(chair, {30.1}));
  EXPECT_FALSE(is_savable(chair, {-30.1}));
  EXPECT_TRUE(is_savable(chair, {40, -40, -40}));
}

TEST(Region, AChairThatRushesInwardCanBeLostOnTheFarSide) {
  const ChairParameters chair{.max_velocity_deg_s = 400};
  EXPECT_TRUE(is_savable(chair, {-50, 100, 100}));
  EXPECT_FALSE(is_savable(chair, {-50, 350, 350}));
}

RC_GTEST_PROP(Region, NoUseOfTheStickSavesALostState, ()) {
  const ChairParameters chair;
  const double velocity = *rc::gen::resize(100, rc::gen::inRange(0, 181));
  ChairState state{static_cast<double>(*rc::gen::resize(100, rc::gen::inRange(0, 60))), velocity, velocity};
  RC_PRE(!is_savable(chair, state));
  for (int step = 0; step < 200 && state.angle_deg < 60; ++step)
    state = advance_chair(chair, state, -1 + *rc::gen::inRange(0, 20) / 100.0);
  RC_ASSERT(state.angle_deg >= 60);
}

TEST(Region, TheLaboratorysCurvesHoldOnTheirOwnSidesAndBothAtZero) {
  EXPECT_TRUE(is_savable_in_laboratory(0, 175));
  EXPECT_FALSE(is_savable_in_laboratory(0, 176));
  EXPECT_FALSE(is_savable_in_laboratory(0, -135));
  EXPECT_TRUE(is_savable_in_laboratory(1, -135));
  EXPECT_TRUE(is_savable_in_laboratory(57.5, 0));
  EXPECT_FALSE(is_savable_in_laboratory(-57.5, 0));
}

}  // namespace
}  // namespace vestib
