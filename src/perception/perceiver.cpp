#include "vestib/perception/perceiver.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "perception/bank.h"
#include "vestib/core/errors.h"
#include "vestib/core/memory.h"

namespace vestib {
namespace {

constexpr double kSettling_s = 0.5;
constexpr std::size_t kPosteriorSnapshots = 1000;
constexpr double kMostPosteriorValues = 5e8;
constexpr double kLongestInterval_s = 3600.0;

std::vector<double> grid_g(const AdaptationParameters& p) {
  if (p.grid_low_g >= p.grid_high_g)
    throw InputError("adaptation.grid_low_g must be below adaptation.grid_high_g");
  if (p.floor * p.hypotheses > 0.5)
    throw InputError("adaptation.floor times adaptation.hypotheses must be 0.5 or less");
  std::vector<double> grid(static_cast<std::size_t>(p.hypotheses));
  for (std::size_t i = 0; i < grid.size(); ++i) {
    const double exact = std::lerp(p.grid_low_g, p.grid_high_g, static_cast<double>(i) / (p.hypotheses - 1));
    grid[i] = std::round(exact * 1e12) / 1e12;  // 0.3, not 0.30000000000000004
  }
  return grid;
}

/// All belief starts at the believed gravity: shared between its neighbours if it lies between two
/// hypotheses, and on the nearest if it lies beyond them.
void add_hypotheses(Bank& bank) {
  const AdaptationParameters& p = bank.adaptation;
  const ObserverCoefficients<double> central = bank.coefficients[0];
  const double believed_g =
      std::clamp(central.gravity_g, std::min(p.grid_low_g, p.grid_high_g), p.grid_high_g);
  const double spacing_g = (p.grid_high_g - p.grid_low_g) / (p.hypotheses - 1);
  for (const double gravity_g : grid_g(p)) {
    bank.coefficients.emplace_back(central).gravity_g = gravity_g;
    bank.probability.push_back(std::max(1.0 - std::abs(gravity_g - believed_g) / spacing_g, p.floor));
  }
  const double total = std::reduce(bank.probability.begin(), bank.probability.end());
  for (double& probability : bank.probability) probability /= total;
  const auto most_probable =
      static_cast<std::size_t>(std::ranges::max_element(bank.probability) - bank.probability.begin());
  bank.coefficients[0].gravity_g =
      p.estimator == Estimator::map ? bank.coefficients[most_probable].gravity_g : believed_g;
}

Vec3 starting_force_g(const Motion& motion, IndexRange stretch) {
  if (stretch.begin == 0 && motion.force_before_g) return *motion.force_before_g;
  Vec3 sum;
  std::size_t end = stretch.begin;
  while (end < stretch.end && motion.time_s[end] - motion.time_s[stretch.begin] <= kSettling_s + 1e-6)
    sum = sum + motion.force_g[end++];
  return (1.0 / static_cast<double>(end - stretch.begin)) * sum;
}

void start_from_rest(Bank& bank, const Motion& motion, IndexRange stretch) {
  const Vec3 force_g = starting_force_g(motion, stretch);
  bank.last_stimulus = stimulus_at(motion, stretch.begin);
  bank.last_time_s = motion.time_s[stretch.begin];
  bank.sensors = resting_sensors(force_g, bank.last_stimulus.light * bank.last_stimulus.seen_down);
  bank.observers.clear();
  for (const ObserverCoefficients<double>& observer : bank.coefficients) {
    bank.observers.push_back(resting_observer(observer, force_g, bank.last_stimulus.light > 0.0));
  }
}

void check_motion(const Motion& motion) {
  const auto fits = [&](const auto&... series) { return ((series.size() == motion.size()) && ...); };
  const bool sizes_agree =
      fits(motion.rate_rad_s, motion.force_g) && (!motion.truth || fits(motion.truth->down)) &&
      (!motion.sight || fits(motion.sight->light, motion.sight->rate_rad_s, motion.sight->down));
  if (motion.size() == 0 || !sizes_agree)
    throw InputError("a motion needs samples, and as many of each quantity as of time");
  for (const IndexRange stretch : unbroken_stretches(motion.size(), motion.restarts)) {
    if (stretch.begin >= stretch.end || stretch.end > motion.size())
      throw InputError("a motion's restarts must be rising samples of it");
  }
}

void check_times(const Bank& bank, const Motion& motion, IndexRange samples) {
  double last_s = bank.last_time_s;
  for (std::size_t i = samples.begin; i < samples.end; last_s = motion.time_s[i++]) {
    if (motion.time_s[i] >= last_s && motion.time_s[i] <= last_s + kLongestInterval_s) continue;
    throw InputError(fmt::format("time goes from {} to {} s; it must go forward, by an hour at most", last_s,
                                 motion.time_s[i]));
  }
}

Posterior blank_posterior(const Bank& bank, std::size_t samples, bool at_every_sample) {
  Posterior posterior;
  for (std::size_t i = 1; i < bank.coefficients.size(); ++i)
    posterior.gravity_g.push_back(bank.coefficients[i].gravity_g);
  const std::size_t stride = at_every_sample ? 1 : (samples + kPosteriorSnapshots - 1) / kPosteriorSnapshots;
  for (std::size_t sample = 0; sample + 1 < samples; sample += stride) posterior.samples.push_back(sample);
  posterior.samples.push_back(samples - 1);
  const std::size_t values = posterior.samples.size() * posterior.gravity_g.size();
  if (static_cast<double>(values) > kMostPosteriorValues) {
    throw InputError(fmt::format(
        "the full posterior would have {} values, and may have 500 million; do without it", values));
  }
  posterior.probability = zeroed_series<float>(values);
  return posterior;
}

Percept blank_percept(const Motion& motion, bool adapts) {
  Percept percept;
  std::vector<std::vector<float>*> series = {&percept.roll_deg, &percept.pitch_deg, &percept.conflict_accel_g,
                                             &percept.conflict_tilt_deg, &percept.conflict_rate_deg_s};
  for (VectorSeries* vectors : {&percept.rate_deg_s, &percept.accel_g, &percept.down}) {
    for (std::vector<float>& axis : vectors->axes) series.push_back(&axis);
  }
  if (adapts) series.push_back(&percept.gravity_estimate_g);
  if (motion.truth)
    series.insert(series.end(), {&percept.true_roll_deg, &percept.true_pitch_deg, &percept.tilt_error_deg});
  for (std::vector<float>* values : series) *values = zeroed_series<float>(motion.size());
  return percept;
}

}  // namespace

struct Perceiver::State {
  Bank bank;
  PerceiveOptions options;
};

Perceiver::Perceiver(const PerceptionParameters& parameters, const PerceiveOptions& options) {
  validate_parameters(parameters);
  Bank bank{.sensor_coefficients = derive(parameters.sensors, parameters.vision),
            .coefficients = {derive(parameters.observer, parameters.vision)},
            .adaptation = parameters.adaptation,
            .probability = {0.0},
            .noise = SensorNoise(parameters.sensors.noise_power, RandomStream(options.seed))};
  bank.longest_step_s = longest_step_s(bank.sensor_coefficients, bank.coefficients[0]);
  if (options.adaptation == Adaptation::grid) add_hypotheses(bank);
  state_ = std::make_unique<State>(State{std::move(bank), options});
}

Perceiver::~Perceiver() = default;
Perceiver::Perceiver(Perceiver&&) noexcept = default;
Perceiver& Perceiver::operator=(Perceiver&&) noexcept = default;

Percept Perceiver::advance(const Motion& motion, Progress& progress) {
  check_motion(motion);
  Bank& bank = state_->bank;
  const bool adapts = bank.coefficients.size() > 1;
  Percept percept = blank_percept(motion, adapts);
  if (adapts) percept.posterior = blank_posterior(bank, motion.size(), state_->options.full_posterior);
  if (bank.observers.empty()) bank.first_time_s = motion.time_s.front();
  bank.has_vision |= motion.sight.has_value();

  // Blocks of a few milliseconds keep Ctrl-C prompt, whatever a sample costs.
  const double steps_per_sample = std::max(1.0, (motion.time_s.back() - motion.time_s.front()) /
                                                    static_cast<double>(motion.size()) / bank.longest_step_s);
  const std::size_t block =
      64 +
      static_cast<std::size_t>(5e5 / (steps_per_sample * static_cast<double>(bank.coefficients.size() + 16)));
  progress.begin("Perceiving", motion.size());
  for (const IndexRange stretch : unbroken_stretches(motion.size(), motion.restarts)) {
    if (stretch.begin > 0 || bank.observers.empty()) start_from_rest(bank, motion, stretch);
    for (std::size_t begin = stretch.begin; begin < stretch.end; begin += block) {
      const IndexRange samples{begin, std::min(begin + block, stretch.end)};
      check_times(bank, motion, samples);
      advance_bank(bank, motion, samples, state_->options.arithmetic, percept);
      progress.advance(samples.size());
    }
  }
  return percept;
}

}  // namespace vestib
