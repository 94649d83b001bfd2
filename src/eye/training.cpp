#include "vestib/eye/training.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "vestib/core/errors.h"
#include "vestib/eye/trials.h"

namespace vestib::eye {
namespace {

enum Stream : std::uint64_t { kStartStream, kTrialStream, kInjuryStream };

/// How far into a phase each snapshot after the first falls.
std::vector<std::uint64_t> checkpoints(std::uint64_t trials, Keep keep) {
  constexpr double kMultiples[] = {1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8};
  std::vector<std::uint64_t> counts;
  for (double decade = 1; keep == Keep::history && decade < static_cast<double>(trials); decade *= 10) {
    for (const double multiple : kMultiples)
      counts.push_back(std::min<std::uint64_t>(trials, std::llround(multiple * decade)));
  }
  if (trials > 0) counts.push_back(trials);
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  return counts;
}

void refuse_runaway(const Eye& eye, const LearningParameters& parameters) {
  constexpr double kLargestWeight = 1e12;
  const auto is_sane = [](const MotorUnit& unit) {
    return unit.excitatory_weight - unit.inhibitory_weight < kLargestWeight;
  };
  if (std::ranges::all_of(eye.pools[0], is_sane) && std::ranges::all_of(eye.pools[1], is_sane)) return;
  throw InputError(fmt::format("the weights grew without limit; lower eye.learning_rate_per_deg from {}",
                               *parameters.learning_rate_per_deg));
}

Phase run_phase(Snapshot start, std::uint64_t trials, const LearningParameters& parameters,
                const RandomStream& random, Keep keep, Progress& progress) {
  Phase phase = {std::move(start)};
  for (const std::uint64_t count : checkpoints(trials, keep)) {
    Snapshot next{phase.front().trial + count, phase.back().eye};
    run_trials(next.eye, parameters, random, phase.back().trial, next.trial, progress);
    refuse_runaway(next.eye, parameters);
    phase.push_back(std::move(next));
  }
  return phase;
}

}  // namespace

Training train(const LearningParameters& parameters, const Injury& injury, std::uint64_t seed, Keep keep,
               Progress& progress) {
  const LearningParameters p = resolved(parameters, injury);
  const RandomStream random(seed), for_trials = random.branch(kTrialStream);
  const auto trials = static_cast<std::uint64_t>(*p.trials);
  const std::uint64_t intact = injury.happens() ? std::llround(*p.trials * injury.at) : trials;
  Training training;
  training.calibration =
      run_phase({0, untrained_eye(p, random.branch(kStartStream))}, intact, p, for_trials, keep, progress);
  if (injury.happens()) {
    training.recalibration =
        run_phase({intact, injured(training.trained(), injury, random.branch(kInjuryStream))},
                  trials - intact, p, for_trials, keep, progress);
  }
  return training;
}

}  // namespace vestib::eye
