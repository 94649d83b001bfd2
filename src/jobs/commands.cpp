// The list of commands, part by part. Each is defined beside its job.
#include "vestib/jobs/command.h"

namespace vestib {

// Perception
Command perceive_command();
Command reproduce_compass_command();

namespace eye {
Command learn_command();
Command muscles_command();
Command reproduce_command();
}  // namespace eye

const std::vector<Command>& commands() {
  static const std::vector<Command> all = {
      // Perception
      perceive_command(),
      reproduce_compass_command(),
      // Eye
      eye::learn_command(),
      eye::muscles_command(),
      eye::reproduce_command(),
  };
  return all;
}

}  // namespace vestib
