#include "io/motion/assembly.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/motion/cleaning.h"
#include "vestib/core/memory.h"
#include "vestib/core/parallel.h"
#include "vestib/core/text.h"
#include "vestib/motion/kinematics.h"
#include "vestib/motion/level_axes.h"

namespace vestib {
namespace {

std::vector<std::size_t> find_restarts(std::span<const double> time_s, const InputParameters& parameters) {
  const double gap_s = gap_threshold_s(time_s, parameters);
  std::vector<std::size_t> restarts;
  for (std::size_t i = 1; i < time_s.size(); ++i) {
    if (time_s[i] - time_s[i - 1] > gap_s) restarts.push_back(i);
  }
  return restarts;
}

class Assembly {
 public:
  Assembly(std::vector<Signal> signals, Times time_s, const Axes& axes, const MotionOptions& options,
           LoadedMotion& loaded)
      : signals_(std::move(signals)),
        time_s_(std::move(time_s)),
        axes_(axes),
        options_(options),
        loaded_(loaded),
        motion_(loaded.motion) {}

  void run() {
    motion_.restarts = find_restarts(*time_s_, options_.parameters);
    const std::vector<Attitude> attitude = take_attitude();
    if (!attitude.empty()) add_truth(attitude);
    add_rate(attitude);
    add_sight();
    add_force(attitude);
    motion_.time_s = std::move(*time_s_);
    move_to_head(motion_, axes_.to_head(options_.head_offset_m), options_.parameters.smoothing_s);
  }

 private:
  bool has(Role role) const { return std::ranges::find(signals_, role, &Signal::role) != signals_.end(); }
  std::span<Signal> find(Role role) {
    return {std::ranges::find(signals_, role, &Signal::role), spec(role).width};
  }

  /// Signals are used once, so that their memory is freed as the motion grows.
  static std::vector<double> take(Signal& signal, const Times& time_s) {
    if (signal.time_s == time_s) return std::move(signal.values);
    std::vector<double>& values = signal.values;
    for (std::size_t i = 1; i < values.size() && is_angle(signal.role); ++i)
      values[i] = values[i - 1] + std::remainder(values[i] - values[i - 1], 2 * kPi);
    return resample(*signal.time_s, values, *time_s);
  }

  std::vector<double> take_or(Role role, double otherwise) {
    return has(role) ? take(find(role)[0], time_s_) : std::vector(time_s_->size(), otherwise);
  }

  std::vector<Vec3> take_vectors(Role role, const Times& time_s, double scale = 1.0) {
    const std::vector<double> x = take(find(role)[0], time_s), y = take(find(role)[1], time_s),
                              z = take(find(role)[2], time_s);
    const Vec3 per_x = axes_.to_head({scale, 0, 0}), per_y = axes_.to_head({0, scale, 0}),
               per_z = axes_.to_head({0, 0, scale});
    std::vector<Vec3> vectors = reserved_series<Vec3>(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) vectors.push_back(x[i] * per_x + y[i] * per_y + z[i] * per_z);
    return vectors;
  }

  /// A quaternion and its negative are one attitude, and interpolating between them would pass through zero.
  static void keep_to_one_side(std::span<Signal> parts) {
    if (std::ranges::any_of(parts,
                            [&](const Signal& part) { return part.values.size() != parts[0].values.size(); }))
      return;
    for (std::size_t i = 1; i < parts[0].values.size(); ++i) {
      double agreement = 0.0;
      for (const Signal& part : parts) agreement += part.values[i] * part.values[i - 1];
      for (Signal& part : parts) part.values[i] *= agreement < 0.0 ? -1.0 : 1.0;
    }
  }

  std::vector<Attitude> take_attitude() {
    if (!has(Role::quaternion) && !has(Role::roll) && !has(Role::pitch) && has(Role::accel)) return {};
    std::vector<Attitude> attitude = zeroed_series<Attitude>(time_s_->size());
    if (!has(Role::quaternion)) {
      const std::vector<double> roll = take_or(Role::roll, 0.0), pitch = take_or(Role::pitch, 0.0),
                                yaw = take_or(Role::yaw, 0.0);
      parallel_ranges(attitude.size(), [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) attitude[i] = axes_.attitude(roll[i], pitch[i], yaw[i]);
      });
      return attitude;
    }
    keep_to_one_side(find(Role::quaternion));
    std::array<std::vector<double>, 4> q;
    for (std::size_t part = 0; part < q.size(); ++part) q[part] = take(find(Role::quaternion)[part], time_s_);
    for (std::size_t i = 0; i < attitude.size(); ++i) {
      const Vec3 v = axes_.to_head({q[1][i], q[2][i], q[3][i]});
      const double size = std::sqrt(q[0][i] * q[0][i] + dot(v, v));
      if (std::abs(size - 1.0) > 0.2) {
        throw InputError(
            {loaded_.inputs.front().name},
            fmt::format(
                "the quaternion at {:.3f} s has length {:.3g}, not 1; check --columns quaternion=W:X:Y:Z",
                (*time_s_)[i], size));
      }
      attitude[i] = {q[0][i] / size, (1.0 / size) * v};
    }
    return attitude;
  }

  void add_truth(const std::vector<Attitude>& attitude) {
    Truth& truth = motion_.truth.emplace(
        Truth{reserved_series<Vec3>(attitude.size()), take_or(Role::gravity, options_.parameters.gravity_g)});
    for (const Attitude& q : attitude) truth.down.push_back(seen_from_head(q, kUprightDown));
  }

  std::vector<Vec3> noting_smoothing(Derived derived, std::string_view what) {
    if (derived.smoothing_s > 0.0) {
      loaded_.notes.push_back(
          fmt::format("The {} was smoothed over {} to differentiate it (input.smoothing_s).", what,
                      duration_in_words(derived.smoothing_s)));
    }
    return std::move(derived.values);
  }

  void add_rate(const std::vector<Attitude>& attitude) {
    if (has(Role::gyro)) {
      motion_.rate_rad_s = take_vectors(Role::gyro, time_s_);
    } else if (loaded_.has_rotation) {
      motion_.rate_rad_s = noting_smoothing(
          rate_from_attitude({*time_s_, motion_.restarts, options_.parameters.smoothing_s}, attitude),
          "attitude");
    } else {
      motion_.rate_rad_s = zeroed_series<Vec3>(time_s_->size());
    }
  }

  std::vector<Vec3> at_each_row(const Times& own_s, std::vector<Vec3> own) const {
    if (own_s == time_s_) return own;
    std::vector<Vec3> vectors(time_s_->size());
    for (std::size_t axis = 0; axis < 3; ++axis) {
      std::vector<double> values(own.size());
      std::ranges::transform(own, values.begin(), [axis](const Vec3& v) { return v[axis]; });
      values = resample(*own_s, values, *time_s_);
      for (std::size_t i = 0; i < values.size(); ++i) vectors[i][axis] = values[i];
    }
    return vectors;
  }

  /// In the world's axes. Velocity and position are wanted only in the light.
  struct Travel {
    std::vector<Vec3> acceleration_g, velocity_m_s, position_m;
  };

  /// A path is differentiated at its own times: interpolating it first would put a corner at each of them.
  Travel take_travel() {
    for (const auto& [role, kind] : {std::pair(Role::acceleration, PathKind::acceleration_g),
                                     std::pair(Role::velocity, PathKind::velocity_m_s),
                                     std::pair(Role::position, PathKind::position_m)}) {
      if (!has(role)) continue;
      const Times own_s = find(role)[0].time_s;
      const Sampling sampling{*own_s, find_restarts(*own_s, options_.parameters),
                              options_.parameters.smoothing_s};
      std::vector<Vec3> path = take_vectors(role, own_s);
      Travel travel{
          at_each_row(own_s, noting_smoothing(acceleration_along(sampling, path, kind), spec(role).name))};
      if (!motion_.sight) return travel;
      travel.velocity_m_s = at_each_row(own_s, velocity_along(sampling, path, kind));
      travel.position_m = role == Role::position ? at_each_row(own_s, std::move(path))
                                                 : running_integral(*time_s_, travel.velocity_m_s);
      if (role == Role::acceleration) {
        loaded_.notes.emplace_back(
            "The seen path is integrated from the acceleration, starting at rest. If the file has a velocity "
            "or "
            "a position too, use that with --columns acceleration=none.");
      }
      return travel;
    }
    const std::size_t seen = motion_.sight ? time_s_->size() : 0;
    return {zeroed_series<Vec3>(time_s_->size()), zeroed_series<Vec3>(seen), zeroed_series<Vec3>(seen)};
  }

  void add_seen_path(Sight& sight, const std::vector<Attitude>& attitude, Travel& travel) const {
    const Vec3 offset_m = axes_.to_head(options_.head_offset_m);
    const auto head_m = [&](std::size_t i) {
      return travel.position_m[i] + seen_from_head({-attitude[i].w, attitude[i].v}, offset_m);
    };
    const Vec3 start_m = head_m(0);
    const LevelAxes scene = level_axes(sight.down.front());
    for (std::size_t i = 0; i < attitude.size(); ++i) {
      travel.velocity_m_s[i] =
          seen_from_head(attitude[i], travel.velocity_m_s[i]) + cross(motion_.rate_rad_s[i], offset_m);
      travel.position_m[i] = scene.from_head(seen_from_head(attitude.front(), head_m(i) - start_m));
    }
    sight.velocity_m_s = std::move(travel.velocity_m_s);
    sight.position_m = std::move(travel.position_m);
  }

  void add_force(const std::vector<Attitude>& attitude) {
    std::vector<Vec3>& force_g = motion_.force_g;
    if (has(Role::accel)) {
      force_g = take_vectors(Role::accel, time_s_, -1.0);
      if (has(Role::gravity_vector))
        std::ranges::transform(force_g, take_vectors(Role::gravity_vector, time_s_), force_g.begin(),
                               std::minus());
    } else if (motion_.truth) {
      Travel travel = take_travel();
      if (motion_.sight) add_seen_path(*motion_.sight, attitude, travel);
      force_g = std::move(travel.acceleration_g);
      for (std::size_t i = 0; i < force_g.size(); ++i)
        force_g[i] = force_on_head(attitude[i], motion_.truth->gravity_g[i], force_g[i]);
    }
  }

  void add_sight() {
    if (!has(Role::light)) return;
    const std::vector<double> light = take(find(Role::light)[0], time_s_);
    if (std::ranges::max(light) < 0.5) return;
    Sight& sight = motion_.sight.emplace(
        Sight{{}, motion_.rate_rad_s, motion_.truth ? motion_.truth->down : std::vector<Vec3>(light.size())});
    for (const double level : light) sight.light.push_back(level >= 0.5 ? 1 : 0);
    if (!motion_.truth)
      loaded_.notes.emplace_back(
          "Without the true attitude, the light shows the person rotation but no vertical.");
    if (has(Role::accel)) {
      loaded_.notes.emplace_back(
          "An accelerometer cannot tell what velocity and position were seen, so sight does not correct the "
          "felt "
          "path.");
    }
  }

  std::vector<Signal> signals_;
  Times time_s_;
  const Axes& axes_;
  const MotionOptions& options_;
  LoadedMotion& loaded_;
  Motion& motion_;
};

}  // namespace

void assemble_motion(std::vector<Signal> signals, const Times& time_s, const Axes& axes,
                     const MotionOptions& options, LoadedMotion& loaded) {
  Assembly(std::move(signals), time_s, axes, options, loaded).run();
}

}  // namespace vestib
