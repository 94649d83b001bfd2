#include "vestib/eye/muscles.h"

#include <gmock/gmock.h>

namespace vestib::eye {
namespace {

using Vector = std::vector<double>;
enum { kLR, kMR, kSR, kIR, kSO, kIO, kNone };

auto to_four_decimals(const Vector& expected) {
  return testing::Pointwise(testing::DoubleNear(5e-5), expected);
}
Vector listed(const Vec3& v) { return {v.x, v.y, v.z}; }

GazeWithPalsy look(const Vec3& target_deg, int palsied, double share = 1.0) {
  Vector palsy(6);
  if (palsied != kNone) palsy[palsied] = share;
  return look_at(six_muscles(), baseline_forces_deg(six_muscles(), 10.0), palsy, target_deg);
}

TEST(SixMuscles, HaveTheirPseudoInverseAndBaseline) {
  const Matrix a = actuator_matrix(six_muscles());
  EXPECT_EQ(rank(a), 3U);
  EXPECT_THAT(singular_values(a), to_four_decimals({1.5813, 1.4142, 1.2246}));
  EXPECT_THAT(pseudo_inverse(a).values,
              to_four_decimals({0, 0, -0.5, 0, 0, 0.5, -0.3141, -0.4095, 0, 0.3141, 0.4095, 0, -0.4872,
                                0.1922, 0, 0.4638, -0.2116, 0}));
  EXPECT_THAT(baseline_forces_deg(six_muscles(), 10.0),
              to_four_decimals({10, 10, 9.7298, 10.2702, 9.9246, 10.0599}));
}

TEST(SixMuscles, OnlyPull) {
  const struct {
    Vec3 target_deg;
    int palsied;
    Vector forces_deg, reached_deg;
  } cases[] = {{{0, -10, 0}, kNone, {10, 10, 13.8245, 6.1755, 8.0023, 12.1762}, {0, -10, 0}},
               {{0, -30, 0}, kNone, {10, 10, 24.0246, 0, 4.2118, 16.4636}, {0, -30, 0}},
               {{0, 0, -10}, kLR, {0, 0, 9.7298, 10.2702, 9.9246, 10.0599}, {0, 0, 0}},
               {{0, 0, 0}, kSO, {10, 10, 10, 10, 0, 0}, {0, 0, 0}},
               {{0, 10, 0}, kSO, {10, 10, 5.3975, 14.6025, 0, 0}, {3.5967, 8.4733, 0}}};
  for (const auto& one : cases) {
    const Gaze gaze = look(one.target_deg, one.palsied).adapted;
    EXPECT_THAT(gaze.forces_deg, to_four_decimals(one.forces_deg));
    EXPECT_THAT(listed(gaze.reached_deg), to_four_decimals(one.reached_deg));
  }
}

TEST(Palsy, LateralRectusSquintsInAndSuperiorObliqueExtortsAndRaises) {
  EXPECT_THAT(listed(look({}, kLR).unadapted.reached_deg), to_four_decimals({0, 0, 10}));
  EXPECT_THAT(listed(look({}, kSO).unadapted.reached_deg), to_four_decimals({8.0291, -5.8335, 0}));
}

TEST(Palsy, OfHalfAMuscleHalvesTheSquintAndCanBeSolvedAway) {
  const Vec3 target_deg{0, 12, -9};
  for (const int muscle : {kLR, kMR, kSR, kIR, kSO, kIO}) {
    const GazeWithPalsy half = look(target_deg, muscle, 0.5), whole = look(target_deg, muscle);
    EXPECT_NEAR(norm(half.unadapted.reached_deg - target_deg),
                0.5 * norm(whole.unadapted.reached_deg - target_deg), 1e-9);
    EXPECT_LT(norm(half.adapted.reached_deg - target_deg), 1e-9);
    EXPECT_EQ(whole.adapted.forces_deg[muscle], 0.0);
  }
}

}  // namespace
}  // namespace vestib::eye
