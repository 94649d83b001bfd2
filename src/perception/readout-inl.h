// From the central observer's state to the percept, with successive samples in the lanes. Highway includes
// this file once per target.
#if defined(VESTIB_PERCEPTION_READOUT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VESTIB_PERCEPTION_READOUT_INL_H
#undef VESTIB_PERCEPTION_READOUT_INL_H
#else
#define VESTIB_PERCEPTION_READOUT_INL_H
#endif

#include <algorithm>

#include "perception/observer-inl.h"
#include "vestib/motion/motion.h"
#include "vestib/perception/percept.h"

HWY_BEFORE_NAMESPACE();
namespace vestib::HWY_NAMESPACE {

/// All that the percept at one sample follows from.
template <class T, bool kVision>
struct Moment {
  State<T, kVision> observer;
  Signals<T> sensed;
};

/// Fills the rows of `percept` from `first_row` on.
template <class T, bool kVision>
HWY_NOINLINE void read_out(const ObserverCoefficients<double>& central,
                           const Moment<double, kVision>* moments, std::size_t count, const Motion& motion,
                           std::size_t first_row, Percept& percept) {
  const auto coefficients = gather_lanes<ObserverCoefficients<T>, T>(&central, 1);
  const T to_degrees(degrees(1.0));
  for (std::size_t done = 0; done < count; done += kLanes<T>) {
    const std::size_t row = first_row + done;
    const std::size_t rows = std::min(kLanes<T>, count - done);
    const auto put = [&](T values, std::vector<float>& column) HWY_ATTR {
      if (rows == kLanes<T>) return store(values, &column[row]);
      float lanes[kLanes<T>];
      store(values, lanes);
      std::copy_n(lanes, rows, &column[row]);
    };
    const auto put_vector = [&](const Vector3<T>& values, VectorSeries& series) HWY_ATTR {
      put(values.x, series.axes[0]);
      put(values.y, series.axes[1]);
      put(values.z, series.axes[2]);
    };
    const auto now = gather_lanes<Moment<T, kVision>, T>(moments + done, rows);
    const Conflicts<T> conflicts = compare(now.sensed, now.observer);
    const Estimates<T> felt = weigh(coefficients, conflicts, now.sensed, now.observer);
    const Vector3<T>& down = now.observer[kFeltDown];
    put(to_degrees * roll_rad(down), percept.roll_deg);
    put(to_degrees * pitch_rad(down), percept.pitch_deg);
    put_vector(to_degrees * felt.rate_rad_s, percept.rate_deg_s);
    put_vector(felt.accel_g, percept.accel_g);
    put_vector(down, percept.down);
    put(norm(conflicts.accel_g), percept.conflict_accel_g);
    put(to_degrees * norm(conflicts.tilt_rad), percept.conflict_tilt_deg);
    put(to_degrees * norm(conflicts.rate_rad_s), percept.conflict_rate_deg_s);
    if (!motion.truth) continue;
    const auto true_down = gather_lanes<Vector3<T>, T>(&motion.truth->down[row], rows);
    put(to_degrees * roll_rad(true_down), percept.true_roll_deg);
    put(to_degrees * pitch_rad(true_down), percept.true_pitch_deg);
    put(to_degrees * atan2(norm(cross(down, true_down)), dot(down, true_down)), percept.tilt_error_deg);
  }
}

}  // namespace vestib::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
