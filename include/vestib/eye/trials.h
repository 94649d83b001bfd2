#pragma once

#include <cstdint>
#include <span>

#include "vestib/core/progress.h"
#include "vestib/core/random.h"
#include "vestib/eye/motor_units.h"

namespace vestib::eye {

/// One fixation and the weight change that follows it, in double precision. `noise` holds a standard normal
/// number for each unit, the medial pool's first. Returns the slip in degrees.
double run_trial(Eye& eye, const LearningParameters& parameters, double command_deg,
                 std::span<const float> noise);

/// Trials `first` to `end - 1`, in single precision and SIMD lanes. Trial t takes its position from uniform
/// number t of `random` and its noise from the normal numbers that start at t times the number of units, so
/// it makes no difference how a run is divided. Advances `progress` by one for each trial.
void run_trials(Eye& eye, const LearningParameters& parameters, const RandomStream& random,
                std::uint64_t first, std::uint64_t end, Progress& progress);

}  // namespace vestib::eye
