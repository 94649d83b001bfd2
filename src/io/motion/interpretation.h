#pragma once

#include "io/motion/roles.h"
#include "vestib/io/motion_file.h"

namespace vestib {

/// Settles what kind of motion the files hold and which of their columns make it. Leaves the files read, with
/// every unit known, and sets the kind and the axes in `loaded`.
void interpret(std::span<MotionFile> files, const MotionOptions& options, LoadedMotion& loaded,
               Progress& progress);

}  // namespace vestib
