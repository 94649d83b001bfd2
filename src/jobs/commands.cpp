// The list of commands, part by part. Each is defined beside its job.
#include "vestib/jobs/command.h"

namespace vestib {

// Perception

const std::vector<Command>& commands() {
  static const std::vector<Command> all = {
      // Perception
  };
  return all;
}

}  // namespace vestib
