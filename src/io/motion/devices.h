#pragma once

#include "io/motion/roles.h"

namespace vestib {

/// The device or app whose export this is; empty if it is none that vestib knows.
std::string recognise_device(const TableSource& source);

/// Fills in the units and the clock that the device's own headers leave out.
void apply_device_format(MotionFile& file);

}  // namespace vestib
