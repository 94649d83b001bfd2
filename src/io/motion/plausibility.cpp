#include "io/motion/plausibility.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/motion/roles.h"

namespace vestib {
namespace {

/// The mean force over a second, and the true down then, at up to a thousand places.
struct Glimpse {
  Vec3 force_g;
  Vec3 down;
};

std::vector<Glimpse> glimpses(const Motion& motion) {
  std::vector<Glimpse> found;
  for (std::size_t begin = 0, end = 0; begin < motion.size();
       begin = std::max(end, begin + motion.size() / 1000)) {
    Vec3 sum;
    for (end = begin; end < motion.size() && motion.time_s[end] < motion.time_s[begin] + 1.0; ++end)
      sum = sum + motion.force_g[end];
    found.push_back({(1.0 / static_cast<double>(end - begin)) * sum,
                     motion.truth ? motion.truth->down[(begin + end) / 2] : kUprightDown});
  }
  return found;
}

template <class Measure>
double quantile_of(const std::vector<Glimpse>& seen, double share, Measure measure) {
  std::vector<double> values(seen.size());
  std::ranges::transform(seen, values.begin(), measure);
  return quantile(values, share);
}

bool uses(const LoadedMotion& loaded, std::string_view role) {
  return std::ranges::find(loaded.columns, role, &UsedColumn::role) != loaded.columns.end();
}

}  // namespace

void check_plausible(const MotionOptions& options, LoadedMotion& loaded) {
  const Motion& motion = loaded.motion;
  const Location file{loaded.inputs.front().name};
  const std::vector<IndexRange> stretches = unbroken_stretches(motion.size(), motion.restarts);
  const auto is_a_scrap = [&](IndexRange stretch) {
    return motion.time_s[stretch.end - 1] - motion.time_s[stretch.begin] < 0.5;
  };
  if (stretches.size() > 1 && std::ranges::all_of(stretches, is_a_scrap)) {
    throw InputError(file,
                     "the file is nothing but gaps: no stretch between them lasts half a second. To "
                     "interpolate across them, raise input.gap_s");
  }
  if (loaded.kind != "recording" || norm(options.head_offset_m) > 0.0) {
    for (std::size_t i = 0; i < motion.size(); ++i) {
      if (norm(motion.force_g[i]) <= 2 * spec(Role::accel).largest &&
          norm(motion.rate_rad_s[i]) <= 2 * spec(Role::gyro).largest)
        continue;
      throw InputError(file, fmt::format("the motion jumps at {:.3f} s, faster than any body can; mend those "
                                         "rows, check the units, or set "
                                         "input.smoothing_s",
                                         motion.time_s[i]));
    }
  }
  const std::vector<Glimpse> seen = glimpses(motion);
  const auto along_down = [](const Glimpse& glimpse) { return dot(glimpse.force_g, glimpse.down); };
  const bool holds_gravity_twice = std::abs(quantile_of(seen, 0.5, along_down) - 2.0) < 0.3;
  if (uses(loaded, "acceleration") && holds_gravity_twice &&
      options.columns.find("acceleration") == std::string::npos) {
    throw InputError(
        file,
        "the path accelerates upward at about 1 g throughout, as an accelerometer at rest would read.\n"
        "Say which it is: --columns accel=ax:ay:az or --columns acceleration=ax:ay:az");
  }
  if (!uses(loaded, "accel")) return;

  const auto size = [](const Glimpse& glimpse) { return norm(glimpse.force_g); };
  const bool told_of_gravity = options.weightless || (motion.truth && motion.truth->gravity_g.front() < 0.2);
  if (!told_of_gravity && quantile_of(seen, 0.5, size) < 0.125 && quantile_of(seen, 0.98, size) < 0.6) {
    throw InputError(file, fmt::format("the force stays near zero ({:.2f} g). Was the person weightless, or "
                                       "does the device remove gravity?\n"
                                       "If weightless, add --weightless; if not, use its export with "
                                       "gravity, add its gravity columns as "
                                       "--columns gravity_vector=X:Y:Z, or check --units accel",
                                       quantile_of(seen, 0.5, size)));
  }
  if (quantile_of(seen, 0.9, along_down) > -0.5) return;
  if (motion.truth && quantile_of(seen, 0.5, [](const Glimpse& glimpse) { return glimpse.down.z; }) < 0.0) {
    throw InputError(file, fmt::format("with --axes {} the accelerometer says upside down while the attitude "
                                       "says upright. If it reads +1 on an "
                                       "axis that points down, as load factors do, negate that column, as in "
                                       "--columns accel=NX:NY:-NZ, or all "
                                       "three with --units accel=-g",
                                       loaded.axes));
  }
  if (!motion.truth) {
    loaded.notes.push_back(fmt::format(
        "With axes {} the person is upside down throughout. If they were not, change --axes, or use --units "
        "accel=-g (or -m/s2) for a device that reads -1 on its up axis.",
        loaded.axes));
  }
}

}  // namespace vestib
