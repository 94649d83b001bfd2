// The chair and its resets, over a number type `T`: a double, or a pack of SIMD lanes. Highway includes this
// file once per target.
#if defined(VESTIB_BALANCE_CHAIR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VESTIB_BALANCE_CHAIR_INL_H
#undef VESTIB_BALANCE_CHAIR_INL_H
#else
#define VESTIB_BALANCE_CHAIR_INL_H
#endif

#include "core/pack-inl.h"
#include "core/rk4-inl.h"
#include "vestib/balance/chair.h"
#include "vestib/balance/trial.h"

HWY_BEFORE_NAMESPACE();
namespace vestib::HWY_NAMESPACE {

HWY_INLINE double sin_of_degrees(double angle_deg) { return std::sin(radians(angle_deg)); }

template <class L>
HWY_INLINE Pack<L> sin_of_degrees(Pack<L> angle_deg) {
  return hn::Sin(typename Pack<L>::Tag(), (Pack<L>(radians(1.0)) * angle_deg).v);
}

template <class T>
HWY_INLINE T limited(T value, double limit) {
  return min(max(value, T(-limit)), T(limit));
}

template <class T>
HWY_INLINE BasicChairState<T> swing(const ChairParameters& c, const BasicChairState<T>& state, T push,
                                    double step_s) {
  enum : std::size_t { kAngle, kVelocity, kRate };
  const bool lags = c.lag_s > 0.0;
  const T pendulum(c.response * c.pendulum_deg_s2);
  const T stick = T(c.response * c.stick_deg_s2) * push;
  Rk4<std::array<T, 3>> chair;
  chair.at = {state.angle_deg, state.velocity_deg_s, state.rate_deg_s};
  if (c.stepwise_stick) {
    // The increment is cut so that, with the fall that follows, it keeps to the limit.
    const T fall = pendulum * sin_of_degrees(state.angle_deg);
    chair.at[kVelocity] =
        chair.at[kVelocity] + T(step_s) * (limited(fall + stick, c.max_acceleration_deg_s2) - fall);
  }
#pragma GCC unroll 4
  for (int stage = 0; stage < 4; ++stage) {
    const T fall = pendulum * sin_of_degrees(chair.at[kAngle]);
    const T velocity = limited(chair.at[kVelocity], c.max_velocity_deg_s);
    chair.take(stage,
               {lags ? chair.at[kRate] : velocity,
                c.stepwise_stick ? fall : limited(fall + stick, c.max_acceleration_deg_s2),
                T(lags ? 1.0 / c.lag_s : 0.0) * (velocity - chair.at[kRate])},
               T(step_s));
  }
  const T velocity = limited(chair.at[kVelocity], c.max_velocity_deg_s);
  if (lags) return {chair.at[kAngle], velocity, chair.at[kRate]};
  // Under a stepwise stick the velocity is a sawtooth, whose last value would give a pilot a false drift.
  return {chair.at[kAngle], velocity,
          c.stepwise_stick ? T(1.0 / step_s) * (chair.at[kAngle] - state.angle_deg) : velocity};
}

template <class T>
HWY_INLINE T code_of(Phase phase) {
  return T(static_cast<double>(phase));
}

/// The chair with its boundary and its resets.
template <class T>
struct Rig {
  BasicChairState<T> chair;
  T phase;  ///< the code of a `Phase`

  HWY_INLINE auto is_balancing() const { return abs(phase - code_of<T>(Phase::balancing)) < T(0.5); }

  /// The stick counts only while balancing. Otherwise the machine brings the chair back and stops it at 0.
  HWY_INLINE void step(const ChairParameters& c, T push) {
    const BasicChairState<T> swung = swing(c, chair, push, kChairStep_s);
    const T swung_phase = select(abs(swung.angle_deg) < T(c.boundary_deg), code_of<T>(Phase::balancing),
                                 code_of<T>(Phase::crash));
    const T side = select(chair.angle_deg < T(0.0), T(-1.0), T(1.0));
    const T left_deg = max(abs(chair.angle_deg) - T(c.reset_deg_s * kChairStep_s), T(0.0));
    const auto on_the_way = T(0.0) < left_deg;
    const T return_deg_s = select(on_the_way, T(-c.reset_deg_s) * side, T(0.0));
    const auto balancing = is_balancing();
    chair = {select(balancing, swung.angle_deg, side * left_deg),
             select(balancing, swung.velocity_deg_s, return_deg_s),
             select(balancing, swung.rate_deg_s, return_deg_s)};
    phase = select(balancing, swung_phase,
                   select(on_the_way, code_of<T>(Phase::machine), code_of<T>(Phase::balancing)));
  }
};

}  // namespace vestib::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
