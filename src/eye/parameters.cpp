#include "vestib/eye/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "vestib/core/errors.h"

namespace vestib::eye {
namespace {

// A unit's share of the slip, and so the pull that sorts it, falls as 1 / units. Learning rate times trials
// per unit is therefore held at its value for 100 units. More units also average the noise, which makes room
// for a faster rate, up to a few times below where calibration oscillates.
constexpr double kReferenceUnits = 100.0;
constexpr double kReferenceRate_per_deg = 0.004;
constexpr double kFastestRate_per_deg = 0.02;
constexpr double kReferenceTrials = 1e6;

void check(const LearningParameters& p) {
  validate_parameters(p);
  if (p.start_least_inhibition > p.start_most_inhibition) {
    throw InputError(fmt::format(
        "eye.start_least_inhibition ({}) is above eye.start_most_inhibition ({}); raise the second",
        p.start_least_inhibition, p.start_most_inhibition));
  }
  if (p.training_range_deg > p.full_drive_deg) {
    throw InputError(
        fmt::format("eye.training_range_deg ({}) is beyond eye.full_drive_deg ({}); lower the first",
                    p.training_range_deg, p.full_drive_deg));
  }
  if (p.trials && *p.trials != std::round(*p.trials))
    throw InputError(fmt::format("eye.trials takes a whole number, not {}", *p.trials));
}

}  // namespace

void declare(ParameterSet& set, LearningParameters& p) {
  set.add("eye.units", p.units, {"", 2, 20000, "Motor units in each muscle"});
  set.add("eye.strength_spread", p.strength_spread,
          {"", 1, 1000, "The strongest unit's strength over the weakest's"});
  set.add("eye.strength_spacing", p.strength_spacing, {"geometric", "linear"},
          "Strengths rise in equal ratios or in equal steps");
  set.add("eye.capacity", p.capacity,
          {"", 0.1, 5, "A muscle's pull with every unit at eye.gain_hz, as a share of eye.full_drive_deg"});
  set.add("eye.gain_hz", p.gain_hz, {"Hz", 10, 5000, "A unit's rate at a net input of 1"});
  set.add("eye.full_drive_deg", p.full_drive_deg,
          {"deg", 50, 200, "The position at which excitation reaches 1 and inhibition 0"});
  set.add("eye.start", p.start, {"random", "ordered", "reversed"},
          "Starting inhibition is random, rises with strength, or falls with it");
  set.add("eye.start_least_inhibition", p.start_least_inhibition,
          {"", 0, 10, "Size of the smallest starting inhibitory weight"});
  set.add("eye.start_most_inhibition", p.start_most_inhibition,
          {"", 0, 10, "Size of the largest starting inhibitory weight"});
  set.add("eye.start_excitation", p.start_excitation,
          {"", 0.01, 10, "Every unit's starting excitatory weight"});
  set.add("eye.noise", p.noise, {"", 0, 1, "SD of a unit's rate, as a share of that rate; 0 is the control"});
  set.add("eye.noise_form", p.noise_form, {"proportional", "hidden", "additive"},
          "Controls: hidden keeps the noise out of the learning rule; additive does too, with an SD of "
          "eye.noise × 100 Hz");
  set.add("eye.learns", p.learns, {"inhibitory", "excitatory", "both"}, "Which weights learn");
  set.add("eye.training_range_deg", p.training_range_deg,
          {"deg", 1, 200, "Training positions are uniform this far to either side"});
  set.add("eye.learning_rate_per_deg", p.learning_rate_per_deg,
          {"1/deg", 0, 1, "Weight change per degree of slip; auto is 0.004, rising to 0.02 with the units"});
  set.add("eye.trials", p.trials,
          {"", 0, kMostTrials,
           "Training trials; auto is a million, more with more units, doubled with an injury"});
}

void declare(ParameterSet& set, Injury& p) {
  set.add("eye.weaken", p.weaken, {"", 0, 0.99, "Injury: the share of its strength that a muscle loses"});
  set.add("eye.remove", p.remove, {"", 0, 0.99, "Injury: the share of its units that a muscle loses"});
  set.add("eye.removed_units", p.removed, {"random", "strongest", "weakest"}, "Which units eye.remove takes");
  set.add("eye.injured_muscle", p.muscle, {"MR", "LR"}, "The medial or the lateral rectus");
  set.add("eye.injury_at", p.at, {"", 0, 1, "The share of the trials that come before the injury"});
}

LearningParameters resolved(LearningParameters p, const Injury& injury) {
  check(p);
  validate_parameters(injury);
  const double size = std::max(1.0, p.units / kReferenceUnits);
  const double rate_per_deg = std::min(kReferenceRate_per_deg * size, kFastestRate_per_deg);
  const double trials = std::round(kReferenceTrials * size * kReferenceRate_per_deg / rate_per_deg);
  p.learning_rate_per_deg = p.learning_rate_per_deg.value_or(rate_per_deg);
  p.trials = p.trials.value_or(injury.happens() ? 2 * trials : trials);
  return p;
}

}  // namespace vestib::eye
