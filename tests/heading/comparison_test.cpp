#include <gtest/gtest.h>

#include "vestib/heading/analysis.h"

namespace vestib::heading {
namespace {

Score with_bic(double bic, std::size_t parameters) {
  return {0.5 * (static_cast<double>(parameters) * std::log(100.0) - bic), parameters, 100};
}

TEST(Evidence, UsesThePapersWords) {
  EXPECT_EQ(evidence_in_words(1.9), "negligible");
  EXPECT_EQ(evidence_in_words(2.3), "positive");
  EXPECT_EQ(evidence_in_words(9.9), "strong");
  EXPECT_EQ(evidence_in_words(10.7), "decisive");
}

TEST(Evidence, AModelMustBeatEverySimplerOneByTwo) {
  EXPECT_EQ(choose_with_evidence(std::vector{with_bic(10, 7), with_bic(8.5, 9)}), 0U);
  EXPECT_EQ(choose_with_evidence(std::vector{with_bic(10, 7), with_bic(7.5, 9), with_bic(6, 11)}), 1U);
  EXPECT_EQ(choose_with_evidence(std::vector{with_bic(10, 7), with_bic(7.5, 9), with_bic(5, 11)}), 2U);
}

TEST(RandomEffects, DecisiveEvidenceGivesTheBetaPosteriorOfTheCounts) {
  // Three people for one model, and one, however extreme, for the other: Beta(4, 2).
  const RandomEffects effects = random_effects({{0, 100}, {0, 100}, {0, 100}, {50000, 0}});
  EXPECT_NEAR(effects.frequency[0], 4.0 / 6.0, 1e-9);
  EXPECT_NEAR(effects.exceedance[0], 26.0 / 32.0, 1e-8);
  const double risk = (1.0 / 16.0) / (1.0 / 16.0 + 1.0 / 20.0);  // the evidence is 2^-4, against B(4, 2)
  EXPECT_NEAR(effects.omnibus_risk, risk, 1e-8);
  EXPECT_NEAR(effects.protected_exceedance[0], 26.0 / 32.0 * (1 - risk) + 0.5 * risk, 1e-8);
}

TEST(RandomEffects, EqualEvidenceFavoursNothingEvenAmongThousands) {
  const RandomEffects effects = random_effects(std::vector(5000, std::vector(5, 123.0)));
  for (const double probability : effects.exceedance) EXPECT_NEAR(probability, 0.2, 1e-7);
}

TEST(Fitting, FindsANormalsMaximumIntervalAndStandardErrors) {
  // Means 1 and 2, variances 4/3 and covariance 2/3.
  const Objective objective = [](std::span<const double> x, std::span<double> gradient) {
    const double a = x[0] - 1.0, b = x[1] - 2.0;
    gradient[0] = 0.5 * b - a;
    gradient[1] = 0.5 * a - b;
    return -0.5 * (a * a + b * b - a * b);
  };
  const std::vector<Coordinate> coordinates = {{5.0, {-9, 9}, 0.5}, {-3.0, {-9, 9}, 2.0}};
  const Maximum best = maximise(objective, coordinates);
  EXPECT_TRUE(best.converged);
  EXPECT_NEAR(best.x[0], 1.0, 1e-3);
  double covariance = 0.0;
  for (const std::vector<double>& error : standard_errors(objective, coordinates, best.x))
    covariance += error[0] * error[1];
  EXPECT_NEAR(covariance, 2.0 / 3.0, 1e-6);
  const auto fall = [](double value) { return 0.5 * value * value; };
  EXPECT_NEAR(profile_end(fall, 0.0, 0.01, 9.0), 1.95996, 1e-3);
  EXPECT_EQ(profile_end(fall, 0.0, 0.01, -1.0), -1.0);
}

TEST(Fitting, SaysSoWhenItEndsOnASlope) {
  const Objective misleading = [](std::span<const double> x, std::span<double> gradient) {
    gradient[0] = 1.0;
    return -x[0] * x[0];
  };
  EXPECT_FALSE(maximise(misleading, std::vector<Coordinate>{{0.5, {-9, 9}}}).converged);
}

TEST(Trends, FindASlopeWithinPeopleWhateverTheirLevels) {
  std::vector<ParticipantFit> fits(6);
  for (std::size_t person = 0; person < fits.size(); ++person) {
    Senses senses;
    for (std::size_t i = 0; i < 3; ++i) {
      const double level =
          1.0 + 0.3 * static_cast<double>(person) + (i == 1 ? 0.01 : 0.0) * (person % 2 == 0 ? 1 : -1);
      senses.cues[kVisual][i] = {level + 0.1 * static_cast<double>(i), 30, 0};
      senses.cues[kInertial][i] = {level, 30, 0};
    }
    fits[person].senses = senses;
  }
  const std::vector<Trend> trends = find_trends({{"2s", "4s", "6s"}}, fits);
  EXPECT_NEAR(trends[0].slope, 0.05, 1e-12);
  EXPECT_GT(trends[0].bic_gain, 10.0);
  for (std::size_t i = 1; i < 4; ++i) EXPECT_NEAR(trends[i].bic_gain, -std::log(12.0), 1e-6);
  const std::vector<Trend> unordered = find_trends({{"dark", "dim", "bright"}}, fits);
  EXPECT_TRUE(std::isnan(unordered[0].slope));
  EXPECT_GT(unordered[0].bic_gain, 10.0);
  EXPECT_NEAR(unordered[1].bic_gain, -2.0 * std::log(12.0), 1e-6);
}

}  // namespace
}  // namespace vestib::heading
