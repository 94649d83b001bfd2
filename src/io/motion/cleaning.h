#pragma once

#include "io/motion/signal.h"
#include "vestib/io/motion_file.h"

namespace vestib {

/// Converts a file that has been read to the models' units, and mends its clock and its blanks. What was
/// dropped, interpolated or clipped goes into `account`.
CleanFile clean(MotionFile& file, const InputParameters& parameters, LoadedMotion& account);

/// Drops the rows of `main` at which a slower column, or another file, has no data near by.
void cut_to_overlap(CleanFile& main, const std::string& name, std::span<const CleanFile> others,
                    const InputParameters& parameters, LoadedMotion& account);

/// A pause longer than this is a gap.
double gap_threshold_s(std::span<const double> time_s, const InputParameters& parameters);

}  // namespace vestib
