#include "vestib/eye/actuators.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "support/refusal.h"
#include "vestib/core/random.h"

namespace vestib::eye {
namespace {

using Vector = std::vector<double>;

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix c{a.rows, b.columns, Vector(a.rows * b.columns)};
  for (std::size_t i = 0; i < c.values.size(); ++i) {
    for (std::size_t k = 0; k < a.columns; ++k) c.values[i] += a(i / c.columns, k) * b(k, i % c.columns);
  }
  return c;
}

Vector transposed(const Matrix& a) {
  Vector values(a.values.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = a(i % a.rows, i / a.rows);
  return values;
}

double distance(const Vector& a, const Vector& b) {
  double squares = 0.0;
  for (std::size_t i = 0; i < a.size(); ++i) squares += std::pow(a[i] - b.at(i), 2);
  return std::sqrt(squares);
}

/// Small whole numbers make ties, parallel columns and lost rank common.
Vector any_vector(std::size_t size, int largest) {
  const auto whole = *rc::gen::container<std::vector<int>>(
      size, rc::gen::resize(100, rc::gen::inRange(-largest, largest + 1)));
  return {whole.begin(), whole.end()};
}

Matrix any_matrix() {
  const auto any_size = [](std::size_t most) {
    return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(1, most + 1));
  };
  const std::size_t rows = any_size(4), inner = any_size(4), columns = any_size(7);
  return product({rows, inner, any_vector(rows * inner, 2)},
                 {inner, columns, any_vector(inner * columns, 1)});
}

/// Tries every set of slack actuators.
Vector exhaustive_forces(const Matrix& a, const Vector& target, const Vector& baseline) {
  Vector best(a.columns);
  for (std::size_t taut = 1; taut < std::size_t{1} << a.columns; ++taut) {
    Matrix part = a;
    Vector u = baseline;
    for (std::size_t i = 0; i < a.values.size(); ++i) {
      if ((taut >> (i % a.columns) & 1U) == 0) part.values[i] = u[i % a.columns] = 0.0;
    }
    Vector miss = part * u;
    for (std::size_t i = 0; i < a.rows; ++i) miss[i] = target[i] - miss[i];
    const Vector change = pseudo_inverse(part) * miss;
    for (std::size_t i = 0; i < a.columns; ++i) u[i] += change[i];
    if (std::ranges::min(u) < -1e-9) continue;
    const double gain = distance(a * best, target) - distance(a * u, target);
    if (gain > 1e-9 || (gain > -1e-9 && distance(u, baseline) < distance(best, baseline))) best = u;
  }
  return best;
}

RC_GTEST_PROP(PseudoInverse, MeetsPenrosesFourConditions, ()) {
  const Matrix a = any_matrix(), inverse = pseudo_inverse(a);
  const Matrix onto_range = product(a, inverse), onto_rows = product(inverse, a);
  RC_ASSERT(distance(product(onto_range, a).values, a.values) < 1e-10);
  RC_ASSERT(distance(product(onto_rows, inverse).values, inverse.values) < 1e-10);
  RC_ASSERT(distance(transposed(onto_range), onto_range.values) < 1e-10);
  RC_ASSERT(distance(transposed(onto_rows), onto_rows.values) < 1e-10);
}

RC_GTEST_PROP(PullingForces, AgreeWithExhaustiveSearchAtAnyScale, ()) {
  Matrix a = any_matrix();
  for (int problem = 0; problem < 5; ++problem) {
    const Vector target = any_vector(a.rows, 5), baseline = any_vector(a.columns, 3);
    const Vector expected = exhaustive_forces(a, target, baseline),
                 forces = pulling_forces(a, target, baseline);
    RC_ASSERT(std::ranges::min(forces) >= 0.0);
    RC_ASSERT(distance(forces, expected) < 1e-7);

    Matrix tiny = a;
    Vector tiny_target = target;
    for (double& value : tiny.values) value *= 1e-20;
    for (double& value : tiny_target) value *= 1e-20;
    RC_ASSERT(distance(pulling_forces(tiny, tiny_target, baseline), expected) < 1e-7);
  }
}

TEST(PullingForces, ShareALoadAmongHundredsInProportionToStrength) {
  // Along one axis, the least-norm pull leaves the antagonists slack and goes with each agonist's strength.
  Matrix a{1, 300, Vector(300)};
  double agonist_squares = 0.0;
  for (std::size_t i = 0; i < a.columns; ++i) {
    a(0, i) = RandomStream(1).uniform(i) - 0.5;
    agonist_squares += std::pow(std::max(0.0, a(0, i)), 2);
  }
  const Vector forces = pulling_forces(a, Vector{7.0}, Vector(300));
  for (std::size_t i = 0; i < a.columns; ++i)
    EXPECT_NEAR(forces[i], 7.0 * std::max(0.0, a(0, i)) / agonist_squares, 1e-9);
}

TEST(PullingForces, UseAVeryWeakActuatorWhenNoOtherServes) {
  const Vector forces =
      pulling_forces({2, 3, {1.0, -1.0, 0.0, 0.0, 0.0, 1e-6}}, Vector{2.0, 3.0}, Vector{5.0, 5.0, 5.0});
  EXPECT_LT(distance(forces, {6.0, 4.0, 3e6}), 1e-4);
}

TEST(Actuators, RefuseSizesThatDoNotMatchAndValuesThatAreNotFinite) {
  EXPECT_REFUSED(pseudo_inverse({2, 2, {1.0}}), "matching sizes");
  EXPECT_REFUSED(pseudo_inverse({}), "above 0");
  EXPECT_REFUSED(pulling_forces({1, 1, {1.0}}, Vector{NAN}, Vector{0.0}), "finite");
}

}  // namespace
}  // namespace vestib::eye
