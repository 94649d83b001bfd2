// Bayes' rule over a bank's hypotheses, in double precision. Highway includes this file once per target.
#if defined(VESTIB_PERCEPTION_POSTERIOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VESTIB_PERCEPTION_POSTERIOR_INL_H
#undef VESTIB_PERCEPTION_POSTERIOR_INL_H
#else
#define VESTIB_PERCEPTION_POSTERIOR_INL_H
#endif

#include <algorithm>
#include <vector>

#include "perception/bank.h"
#include "perception/observer-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vestib::HWY_NAMESPACE {

/// `T` is the observers' number type and `Wide` its counterpart of doubles. The central observer and the
/// padding have lanes here too, with no probability.
template <class T, class Wide>
class BankPosterior {
 public:
  explicit BankPosterior(const Bank& bank)
      : parameters_(bank.adaptation),
        size_(static_cast<std::uint32_t>(bank.observers.size())),
        weights_{1.0 / square(parameters_.sigma_accel_g), 1.0 / square(parameters_.sigma_tilt_rad),
                 1.0 / square(parameters_.sigma_rate_rad_s)},
        nis_(size_ + kLanes<T>),
        lanes_((size_ + kLanes<Wide> - 1) / kLanes<Wide>) {
    for (std::size_t i = 0; i < lanes_.size() * kLanes<Wide>; ++i) {
      Lanes& lanes = lanes_[i / kLanes<Wide>];
      const bool is_hypothesis = i > 0 && i < size_;
      lanes.probability[i % kLanes<Wide>] = is_hypothesis ? bank.probability[i] : 0.0;
      lanes.gravity_g[i % kLanes<Wide>] = is_hypothesis ? bank.coefficients[i].gravity_g : 0.0;
      lanes.floor[i % kLanes<Wide>] = is_hypothesis ? parameters_.floor : 0.0;
      lanes.handicap[i % kLanes<Wide>] = is_hypothesis ? 0.0 : 1e30;
    }
  }

  double probability(std::size_t observer) const {
    return lanes_[observer / kLanes<Wide>].probability[observer % kLanes<Wide>];
  }

  /// Notes the normalised innovation squared of one pack of observers.
  HWY_INLINE void observe(std::size_t pack, const Conflicts<T>& e) {
    store(T(weights_[0]) * dot(e.accel_g, e.accel_g) + T(weights_[1]) * dot(e.tilt_rad, e.tilt_rad) +
              T(weights_[2]) * dot(e.rate_rad_s, e.rate_rad_s),
          &nis_[pack * kLanes<T>]);
  }

  /// Weighs a step's evidence, and returns the estimate of gravity.
  HWY_INLINE double update(double step_s) {
    Wide least(1e30);
    for (std::size_t i = 0; i < lanes_.size(); ++i) least = min(least, nis(i));
    const Wide least_nis(min_of_lanes(least));
    const Wide exposure(0.5 * parameters_.evidence_rate_hz * step_s);
    Wide total(0.0);
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      const Wide weighed = load<Wide>(lanes_[i].probability) * exp(exposure * (least_nis - nis(i)));
      store(weighed, lanes_[i].probability);
      total = total + weighed;
    }
    const Wide normaliser(1.0 / sum_of_lanes(total));
    Wide floored_total(0.0), moment(0.0);
    for (Lanes& lanes : lanes_) {
      const Wide floored = max(normaliser * load<Wide>(lanes.probability), load<Wide>(lanes.floor));
      store(floored, lanes.probability);
      floored_total = floored_total + floored;
      moment = moment + floored * load<Wide>(lanes.gravity_g);
    }
    const double renormaliser = 1.0 / sum_of_lanes(floored_total);
    for (Lanes& lanes : lanes_) store(Wide(renormaliser) * load<Wide>(lanes.probability), lanes.probability);
    return parameters_.estimator == Estimator::mean ? renormaliser * sum_of_lanes(moment) : most_probable_g();
  }

 private:
  struct alignas(sizeof(Wide)) Lanes {
    double probability[kLanes<Wide>];
    double gravity_g[kLanes<Wide>];
    double floor[kLanes<Wide>];
    double handicap[kLanes<Wide>];  // keeps lanes that are no hypothesis from having the least NIS
  };

  static double square(double value) { return value * value; }

  HWY_INLINE Wide nis(std::size_t i) const {
    return load<Wide>(&nis_[i * kLanes<Wide>]) + load<Wide>(lanes_[i].handicap);
  }

  double most_probable_g() const {
    std::size_t best = 1;
    for (std::size_t i = 2; i < size_; ++i) best = probability(i) > probability(best) ? i : best;
    return lanes_[best / kLanes<Wide>].gravity_g[best % kLanes<Wide>];
  }

  AdaptationParameters parameters_;
  std::uint32_t size_;
  std::array<double, 3> weights_;
  std::vector<LaneOf<T>> nis_;
  std::vector<Lanes> lanes_;
};

}  // namespace vestib::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
