#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "vestib/core/progress.h"
#include "vestib/eye/motor_units.h"

namespace vestib::eye {

struct Snapshot {
  std::uint64_t trial = 0;  ///< how many trials came before it
  Eye eye;
};

/// A stretch of training, from the eye as it began to the eye as it ended.
using Phase = std::vector<Snapshot>;

struct Training {
  Phase calibration;
  Phase recalibration;  ///< from the moment of the injury; empty without one

  const Eye& untrained() const { return calibration.front().eye; }
  const Eye& trained() const { return (recalibration.empty() ? calibration : recalibration).back().eye; }
};

enum class Keep {
  ends,     ///< only the first and the last snapshot of each phase
  history,  ///< also ten to each tenfold rise in trials
};

/// Trains an eye from its starting weights. What is kept has no effect on the result. Advances `progress` by
/// one for each trial.
Training train(const LearningParameters& parameters, const Injury& injury, std::uint64_t seed, Keep keep,
               Progress& progress);

}  // namespace vestib::eye
