#pragma once

#include <thread>

#include "vestib/core/progress.h"

namespace vestib {

/// While it lives, draws `progress` on stderr if that is a terminal. Short work shows nothing.
class ProgressBar {
 public:
  ProgressBar(const Progress& progress, bool quiet);

 private:
  std::jthread painter_;
};

}  // namespace vestib
