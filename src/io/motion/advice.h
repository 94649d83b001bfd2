#pragma once

#include "io/motion/roles.h"

namespace vestib {

// What the values suggest. It only ever goes into a refusal, for the user to confirm.

/// Binds the time and the sensors that the headers did not name to the columns that look like them. Returns
/// those roles.
std::vector<Role> bind_by_values(MotionFile& file, std::span<const Role> wanted, Progress& progress);

/// Refuses files that lack units, axes or the `guessed` roles, with the options that would supply them.
/// The files have been read.
void refuse_if_unknown(std::span<const MotionFile> files, std::span<const Role> guessed, bool axes_known);

}  // namespace vestib
