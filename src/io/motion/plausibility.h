#pragma once

#include "vestib/io/motion_file.h"

namespace vestib {

/// Refuses a motion whose force cannot be what the file is said to hold, and notes one that is only unlikely.
void check_plausible(const MotionOptions& options, LoadedMotion& loaded);

}  // namespace vestib
