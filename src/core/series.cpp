#include "vestib/core/series.h"

#include <algorithm>
#include <cmath>

namespace vestib {

double quantile(std::vector<double> values, double share) {
  if (values.empty()) return std::nan("");
  const double rank = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(rank);
  std::ranges::nth_element(values, below);
  if (below + 1 == values.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, values.end()), rank - std::floor(rank));
}

double usual_step_s(std::span<const double> time_s) {
  // Short runs spread over a long series settle the median; runs, so that no rhythm in the stamps is missed.
  constexpr std::size_t kRun = 1000;
  const std::size_t stride = std::max(kRun, time_s.size() / 20);
  std::vector<double> steps;
  for (std::size_t begin = 1; begin < time_s.size(); begin += stride) {
    const std::size_t wanted = steps.size() + kRun;
    for (std::size_t i = begin; i < std::min(begin + stride, time_s.size()) && steps.size() < wanted; ++i) {
      if (time_s[i] > time_s[i - 1]) steps.push_back(time_s[i] - time_s[i - 1]);
    }
  }
  return quantile(std::move(steps), 0.5);
}

}  // namespace vestib
