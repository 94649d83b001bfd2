#pragma once

#include <functional>

#include "vestib/balance/trial.h"

namespace vestib {

using Signal = std::function<double(double)>;

inline double still(double /*time_s*/) { return 0.0; }

inline void add_row(Trial& trial, double time_s, Phase phase, double angle_deg, double velocity_deg_s = 0,
                    double push = 0) {
  trial.time_s.push_back(time_s);
  trial.phase.push_back(phase);
  trial.angle_deg.push_back(static_cast<float>(angle_deg));
  trial.velocity_deg_s.push_back(static_cast<float>(velocity_deg_s));
  trial.push.push_back(static_cast<float>(push));
}

/// Adds balancing from `from_s` to `to_s`, both included.
inline Trial balancing(double from_s, double to_s, const Signal& angle_deg,
                       const Signal& velocity_deg_s = still, const Signal& push = still, Trial trial = {},
                       double step_s = 0.02) {
  for (int i = 0; from_s + i * step_s < to_s + 1e-9; ++i) {
    const double t = from_s + i * step_s;
    add_row(trial, t, Phase::balancing, angle_deg(t), velocity_deg_s(t), push(t));
  }
  return trial;
}

}  // namespace vestib
