#pragma once

#include "vestib/core/progress.h"

namespace vestib {

/// Does what the command line says, help included. A command line at fault is an `InputError`.
void run_command_line(int argc, const char* const* argv, Progress& progress);

}  // namespace vestib
