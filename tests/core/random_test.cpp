#include "vestib/core/random.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "vestib/core/simd.h"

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

}  // namespace
}  // namespace vestib
