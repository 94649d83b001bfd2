#include "vestib/core/random.h"

#include <Random123/philox.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "vestib/core/simd.h"
#include "vestib/core/units.h"

namespace vestib {
namespace {

std::vector<float> normals(const RandomStream& stream, std::uint64_t first, std::size_t count) {
  std::vector<float> values(count);
  stream.fill_normal(first, values);
  return values;
}

/// Kolmogorov's statistic, which a true sample keeps below 1.95 in 999 of 1,000 cases.
template <class Cdf>
double kolmogorov(std::vector<double> values, Cdf cdf) {
  std::ranges::sort(values);
  const auto n = static_cast<double>(values.size());
  double worst = 0.0;
  for (std::size_t i = 0; i < values.size(); ++i)
    worst = std::max(worst, std::abs(cdf(values[i]) - (static_cast<double>(i) + 0.5) / n));
  return worst * std::sqrt(n);
}

TEST(Random, NumbersFollowTheirDistributions) {
  const std::vector<float> normal = normals(RandomStream(7), 0, 200000);
  EXPECT_LT(kolmogorov({normal.begin(), normal.end()},
                       [](double x) { return 0.5 * std::erfc(-x / std::sqrt(2.0)); }),
            1.95);
  std::vector<double> uniform(100000);
  for (std::size_t i = 0; i < uniform.size(); ++i) uniform[i] = RandomStream(7).uniform(i);
  EXPECT_LT(kolmogorov(uniform, [](double x) { return x; }), 1.95);
}

TEST(Random, LagsAndBranchesAreUncorrelated) {
  constexpr std::size_t kCount = 100000;
  const RandomStream stream(3);
  const std::vector<float> base = normals(stream, 0, kCount);
  for (const auto& other :
       {normals(stream, 1, kCount), normals(stream, 16, kCount), normals(stream, 32, kCount),
        normals(stream.branch(0), 0, kCount), normals(RandomStream(4), 0, kCount)}) {
    EXPECT_LT(std::abs(std::inner_product(base.begin(), base.end(), other.begin(), 0.0)),
              4.0 * std::sqrt(kCount));
  }
}

TEST(Random, ANumberDependsOnlyOnItsIndex) {
  const std::vector<float> whole = normals(RandomStream(1), 0, 1000);
  EXPECT_EQ(normals(RandomStream(1), 37, 500), std::vector(whole.begin() + 37, whole.begin() + 537));
  for_each_simd_target([&] {
    const std::vector<float> again = normals(RandomStream(1), 0, whole.size());
    for (std::size_t i = 0; i < whole.size(); ++i) ASSERT_NEAR(again[i], whole[i], 1e-5) << simd_target();
  });
}

TEST(Random, NormalNumbersAreBoxAndMullersOfRandom123sWords) {
  constexpr std::uint64_t kFirstBatch = (std::uint64_t{1} << 32U) - 101;  // so that the counter carries
  constexpr std::size_t kBatches = 333;
  for_each_simd_target([&] {
    const std::vector<float> values = normals(RandomStream(0x900000005), kFirstBatch * 64, kBatches * 64);
    for (std::size_t pair = 0; pair < kBatches * 32; ++pair) {
      const std::uint64_t batch = kFirstBatch + pair / 32;
      const auto words =
          r123::Philox4x32()({{static_cast<std::uint32_t>(pair % 16), static_cast<std::uint32_t>(batch),
                               static_cast<std::uint32_t>(batch >> 32U), 0}},
                             {{5, 9}});
      const std::size_t word = pair % 32 / 16, at = pair / 32 * 64 + pair % 32;
      const double uniform = static_cast<float>(words[word] >> 1U) * 0x1p-31F + 0x1p-32F;
      const double radius = std::sqrt(-2.0 * std::log(uniform)), angle = words[word + 2] * kPi * 0x1p-31;
      ASSERT_NEAR(values[at], radius * std::cos(angle), 2e-6) << simd_target();
      ASSERT_NEAR(values[at + 32], radius * std::sin(angle), 2e-6) << simd_target();
    }
  });
}

}  // namespace
}  // namespace vestib
