// The closed loop of chair and pilot, with a trial in each SIMD lane.
#include <algorithm>

#include "vestib/balance/simulation.h"
#include "vestib/core/errors.h"
#include "vestib/core/parallel.h"
#include "vestib/core/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "balance/flight.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include "balance/pilot-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vestib::HWY_NAMESPACE {

constexpr std::size_t kWidth = kLanes<Lanes>;

/// What the chair presents to the sensors of a head on its axis.
template <class T>
HWY_INLINE Signals<T> stimulus(const TaskParameters& task, const BasicChairState<T>& chair) {
  const T zero(0.0);
  const T down(-task.gravity_g);
  const Vector3<T> rate_rad_s = {T(radians(1.0)) * chair.rate_deg_s, zero, zero};
  if (task.plane == Plane::horizontal) return {{down, zero, zero}, rate_rad_s};
  return {{zero, down * sin_of_degrees(chair.angle_deg), down * sin_of_degrees(T(90.0) - chair.angle_deg)},
          rate_rad_s};
}

inline Vec3 starting_force_g(const TaskParameters& task) {
  const Vector3<double> force_g = stimulus(task, ChairState{task.start_deg}).force_g;
  return {force_g.x, force_g.y, force_g.z};
}

/// Up to a pack of trials, flown together. Noise comes in, and rows go out, a block of steps at a time.
class Formation {
 public:
  Formation(const BalanceParameters& p, std::span<const Flight> flights, std::span<Trial> trials)
      : senses_(p, starting_force_g(p.task)),
        parameters_(p),
        flights_(flights),
        trials_(trials),
        balancing_steps_(std::round(p.task.balancing_s / kChairStep_s)),
        most_rows_(static_cast<std::size_t>(std::round(p.task.longest_trial_s / kChairStep_s)) + 1) {
    PilotCoefficients<double> pilots[kWidth];
    for (std::size_t i = 0; i < flights.size(); ++i) pilots[i] = derive_pilot(flights[i].pilot, p.sensors);
    pilots_ = gather_lanes<PilotCoefficients<Lanes>, Lanes>(pilots, flights.size());
    rig_ = {{Lanes(p.task.start_deg), Lanes(0.0), Lanes(0.0)}, code_of<Lanes>(Phase::balancing)};
    for (Trial& trial : trials) {
      trial.phase.reserve(most_rows_);
      for (const auto series : kLoggedSeries) (trial.*series).reserve(most_rows_);
    }
  }

  void fly(Progress& progress) {
    for (std::size_t first = 0; first < most_rows_ && any_flying(first); first += kBlockSteps) {
      draw_noise(first);
      const std::size_t steps = std::min(kBlockSteps, most_rows_ - first);
      for (std::size_t step = 0; step < steps; ++step) take_step(step);
      hand_over_rows(first);
      progress.throw_if_stopped();
    }
    for (Trial& trial : trials_) {
      trial.time_s.resize(trial.phase.size());
      // Dividing gives the very number that the time's decimal text is read as.
      for (int row = 0, rows = static_cast<int>(trial.size()); row < rows; ++row)
        trial.time_s[static_cast<std::size_t>(row)] = row / (1.0 / kChairStep_s);
    }
    progress.advance(trials_.size());
  }

 private:
  static constexpr std::size_t kBlockSteps = 32;
  static constexpr std::size_t kDrawsPerStep = sizeof(StepNoise) / sizeof(Lanes);
  static constexpr std::size_t kDrawsPerBlock = kBlockSteps * kDrawsPerStep;
  static_assert(kDrawsPerBlock % RandomStream::kBatch == 0);
  static constexpr std::array kLoggedSeries = {&Trial::angle_deg, &Trial::velocity_deg_s, &Trial::push,
                                               &Trial::felt_angle_deg};

  bool is_flying(std::size_t lane, std::size_t row) const { return trials_[lane].phase.size() == row; }

  bool any_flying(std::size_t row) const {
    for (std::size_t lane = 0; lane < trials_.size(); ++lane) {
      if (is_flying(lane, row)) return true;
    }
    return false;
  }

  /// Each trial has a stream of its own, so it does not matter which lane it is in.
  void draw_noise(std::size_t first_step) {
    for (std::size_t lane = 0; lane < flights_.size(); ++lane) {
      if (!is_flying(lane, first_step)) continue;
      flights_[lane].random.fill_normal(first_step * kDrawsPerStep, draws_[lane]);
    }
  }

  HWY_INLINE StepNoise noise_of(std::size_t step) const {
    float by_draw[kDrawsPerStep][kWidth];
    for (std::size_t lane = 0; lane < kWidth; ++lane) {
      for (std::size_t draw = 0; draw < kDrawsPerStep; ++draw)
        by_draw[draw][lane] = draws_[lane][step * kDrawsPerStep + draw];
    }
    StepNoise noise;
    std::memcpy(static_cast<void*>(&noise), by_draw, sizeof noise);
    return noise;
  }

  static HWY_INLINE Lanes as_logged(Lanes value) {
    return Lanes(hn::Round((Lanes(1e4) * value).v)) / Lanes(1e4);
  }

  HWY_INLINE void take_step(std::size_t step) {
    const StepNoise noise = noise_of(step);
    const auto balancing = rig_.is_balancing();
    const Lanes felt_deg = senses_.angle_deg();
    const Lanes push = hand_.act(pilots_, felt_deg, senses_.rate_deg_s(), balancing, noise);

    const Lanes logged[] = {rig_.chair.angle_deg, rig_.chair.velocity_deg_s, push, felt_deg};
    for (std::size_t i = 0; i < kLoggedSeries.size(); ++i) store(as_logged(logged[i]), logged_[i][step]);
    store(rig_.phase, phases_[step]);
    rows_ = rows_ + select(balanced_steps_ < Lanes(balancing_steps_ + 0.5), Lanes(1.0), Lanes(0.0));
    // The row that ends the last step is the trial's last, whatever its phase.
    const auto counts = hn::Or(balancing, Lanes(balancing_steps_ - 0.5) < balanced_steps_);
    balanced_steps_ = balanced_steps_ + select(counts, Lanes(1.0), Lanes(0.0));

    const Signals<Lanes> before = stimulus(parameters_.task, rig_.chair);
    rig_.step(parameters_.chair, push);
    senses_.feel(pilots_, before, stimulus(parameters_.task, rig_.chair), noise);
    senses_.hear_centre(hn::AndNot(balancing, rig_.is_balancing()));
  }

  void hand_over_rows(std::size_t first_row) {
    float rows[kWidth];
    store(rows_, rows);
    for (std::size_t lane = 0; lane < trials_.size(); ++lane) {
      if (!is_flying(lane, first_row)) continue;
      Trial& trial = trials_[lane];
      const std::size_t count = static_cast<std::size_t>(rows[lane]) - first_row;
      Phase phases[kBlockSteps];
      for (std::size_t step = 0; step < kBlockSteps; ++step)
        phases[step] = static_cast<Phase>(static_cast<int>(phases_[step][lane]));
      trial.phase.insert(trial.phase.end(), phases, phases + count);
      for (std::size_t i = 0; i < kLoggedSeries.size(); ++i) {
        float values[kBlockSteps];
        for (std::size_t step = 0; step < kBlockSteps; ++step) values[step] = logged_[i][step][lane];
        std::vector<float>& series = trial.*kLoggedSeries[i];
        series.insert(series.end(), values, values + count);
      }
    }
  }

  PilotCoefficients<Lanes> pilots_;
  Rig<Lanes> rig_;
  Senses senses_;
  Hand hand_;
  Lanes balanced_steps_{0.0};
  Lanes rows_{0.0};
  float draws_[kWidth][kDrawsPerBlock] = {};
  float logged_[kLoggedSeries.size()][kBlockSteps][kWidth] = {};
  float phases_[kBlockSteps][kWidth] = {};
  const BalanceParameters parameters_;
  std::span<const Flight> flights_;
  std::span<Trial> trials_;
  double balancing_steps_;
  std::size_t most_rows_;
};

std::size_t formation_width() { return kWidth; }

void fly_formation(const BalanceParameters& parameters, std::span<const Flight> flights,
                   std::span<Trial> trials, Progress& progress) {
  Formation(parameters, flights, trials).fly(progress);
}

}  // namespace vestib::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vestib {

HWY_EXPORT(formation_width);
HWY_EXPORT(fly_formation);

std::vector<Trial> fly(const BalanceParameters& parameters, std::span<const Flight> flights,
                       Progress& progress) {
  validate_parameters(parameters);
  check_chair(parameters.chair);
  if (std::abs(parameters.task.start_deg) >= parameters.chair.boundary_deg)
    throw InputError("balance.start_deg must lie inside chair.boundary_deg");
  std::vector<Trial> trials(flights.size(), Trial{.simulated = true});
  const std::size_t width = HWY_DYNAMIC_DISPATCH(formation_width)();
  progress.begin("Balancing", flights.size());
  parallel_for((flights.size() + width - 1) / width, [&](std::size_t formation) {
    const FlushDenormals flush;
    const std::size_t first = formation * width;
    const std::size_t count = std::min(width, flights.size() - first);
    HWY_DYNAMIC_DISPATCH(fly_formation)
    (parameters, flights.subspan(first, count), std::span(trials).subspan(first, count), progress);
  });
  return trials;
}

}  // namespace vestib
#endif
