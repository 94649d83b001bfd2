#pragma once

#include "io/balance/trial_columns.h"

namespace vestib {

struct TableOfTrials {
  std::vector<Trial> trials;
  std::vector<DroppedRow> dropped;
  std::size_t inferred_reset_rows = 0;
  bool crashes_from_angle = false;
};

/// `path_key` names the trial where no column does.
TableOfTrials read_trial_table(const TableSource& source, const TrialColumns& columns,
                               const TrialReading& reading, const std::string& path_key, Progress& progress);

}  // namespace vestib
