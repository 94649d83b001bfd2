#include "vestib/eye/motor_units.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace vestib::eye {
namespace {

double place_of(int unit, const LearningParameters& p) { return unit / (p.units - 1.0); }

std::vector<double> strengths_deg_per_hz(const LearningParameters& p) {
  std::vector<double> strengths(static_cast<std::size_t>(p.units));
  for (int i = 0; i < p.units; ++i) {
    strengths[i] = p.strength_spacing == Spacing::geometric
                       ? std::pow(p.strength_spread, place_of(i, p))
                       : std::lerp(1.0, p.strength_spread, place_of(i, p));
  }
  const double scale =
      p.capacity * p.full_drive_deg / p.gain_hz / std::reduce(strengths.begin(), strengths.end());
  for (double& strength : strengths) strength *= scale;
  return strengths;
}

double starting_inhibition(int unit, const LearningParameters& p, const RandomStream& random) {
  const double share = p.start == Start::random    ? random.uniform(unit)
                       : p.start == Start::ordered ? place_of(unit, p)
                                                   : 1.0 - place_of(unit, p);
  return std::lerp(p.start_least_inhibition, p.start_most_inhibition, share);
}

}  // namespace

double Eye::settled_deg(double command_deg) const {
  double position_deg = 0.0;
  for (const Muscle muscle : kMuscles) {
    const Drive premotor = drive(muscle, command_deg);
    for (const MotorUnit& unit : pool(muscle))
      position_deg += direction(muscle) * unit.strength_deg_per_hz * rate_hz(unit, premotor);
  }
  return position_deg;
}

double Eye::reach_deg(Muscle muscle) const {
  double full_pull_deg = 0.0;
  for (const MotorUnit& unit : pool(muscle))
    full_pull_deg += unit.strength_deg_per_hz * gain_hz * unit.excitatory_weight;
  // The x at which full_pull (1 + x / full_drive) / 2 = x; the drive goes no further than full.
  return full_pull_deg >= full_drive_deg ? full_drive_deg
                                         : full_pull_deg / (2.0 - full_pull_deg / full_drive_deg);
}

Eye untrained_eye(const LearningParameters& parameters, const RandomStream& random) {
  const LearningParameters p = resolved(parameters);
  const std::vector<double> strengths = strengths_deg_per_hz(p);
  Eye eye{.gain_hz = p.gain_hz, .full_drive_deg = p.full_drive_deg};
  for (const Muscle muscle : kMuscles) {
    const RandomStream own = random.branch(static_cast<std::uint64_t>(muscle));
    for (int i = 0; i < p.units; ++i)
      eye.pool(muscle).push_back({strengths[i], p.start_excitation, -starting_inhibition(i, p, own), i});
  }
  return eye;
}

Eye injured(Eye eye, const Injury& injury, const RandomStream& random) {
  validate_parameters(injury);
  std::vector<MotorUnit>& pool = eye.pool(injury.muscle);
  const auto chance_to_go = [&](const MotorUnit& unit) {
    if (injury.removed == Removed::random) return random.uniform(unit.number);
    return injury.removed == Removed::strongest ? unit.strength_deg_per_hz : -unit.strength_deg_per_hz;
  };
  const auto lost = static_cast<std::size_t>(std::round(injury.remove * static_cast<double>(pool.size())));
  std::ranges::stable_sort(pool, {}, chance_to_go);
  pool.resize(pool.size() - std::min(lost, pool.size() - 1));
  std::ranges::sort(pool, {}, &MotorUnit::number);
  for (MotorUnit& unit : pool) unit.strength_deg_per_hz *= 1.0 - injury.weaken;
  return eye;
}

double position_after_saccade_deg(const Eye& eye, double command_deg, double time_s, double orbit_tau_s) {
  return std::lerp(eye.settled_deg(command_deg), command_deg, std::exp(-time_s / orbit_tau_s));
}

}  // namespace vestib::eye
