// Adaptive quadrature of sharply peaked integrands, in logs. Highway includes this file once per target.
#if defined(VESTIB_HEADING_QUADRATURE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VESTIB_HEADING_QUADRATURE_INL_H
#undef VESTIB_HEADING_QUADRATURE_INL_H
#else
#define VESTIB_HEADING_QUADRATURE_INL_H
#endif

#include <span>

#include "heading/bessel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vestib::heading::HWY_NAMESPACE {

using Lanes = Pack<double>;

/// An integrand at x and at -x together: weight (exp(even + odd) + exp(even - odd)), with weight <= 1.
struct Folded {
  Lanes even;
  Lanes odd;
  Lanes weight;
};

/// Integrates `kCount` integrands that share their nodes, each to the same relative accuracy, by halving the
/// piece with the largest error. Nodes run in lanes.
///
/// If `is_sharp`, exponents may pass the range of a double and a peak may hide between two nodes. Sums are
/// then kept relative to the highest exponent, and a piece is also halved while its exponents vary so much
/// that such a peak could matter.
template <std::size_t kCount, class Integrand>
class Quadrature {
 public:
  using Values = std::array<double, kCount>;

  HWY_INLINE Quadrature(const Integrand& integrand, bool is_sharp)
      : integrand_(integrand), is_sharp_(is_sharp) {
    log_scale_.fill(is_sharp ? -HUGE_VAL : 0.0);
  }

  /// The logs of the integrals from the first cut to the last.
  HWY_INLINE Values log_integrals(std::span<const double> cuts) {
    for (std::size_t i = 0; i + 1 < cuts.size(); ++i) evaluate(cuts[i], cuts[i + 1], count_++);
    while (true) {
      Values totals{};
      for (std::size_t i = 0; i < count_; ++i) {
        for (std::size_t k = 0; k < kCount; ++k) totals[k] += pieces_[i].sum[k];
      }
      std::size_t worst = is_sharp_ ? likeliest_to_hide_a_peak(totals) : count_;
      if (worst == count_) worst = least_accurate(totals);
      if (worst == count_ || count_ == kMostPieces) return in_logs(totals);
      const double from = pieces_[worst].from, to = pieces_[worst].to;
      evaluate(from, 0.5 * (from + to), worst);
      evaluate(0.5 * (from + to), to, count_++);
    }
  }

 private:
  static constexpr std::size_t kMostPieces = 256;
  static constexpr std::size_t kPacks = QuadratureRule::kNodes / kLanes<Lanes>;
  static constexpr double kTolerance = 1e-7;
  static constexpr double kNegligibleLog = -20.0;
  static constexpr double kResolvedLogRange = 64.0;

  struct Piece {
    double from, to;
    Values sum, error;
    Values ceiling;  ///< of an exponent between the nodes, where they do not resolve it
  };

  HWY_INLINE Values in_logs(Values totals) const {
    for (std::size_t k = 0; k < kCount; ++k) totals[k] = log_scale_[k] + std::log(totals[k]);
    return totals;
  }

  HWY_INLINE std::size_t least_accurate(const Values& totals) const {
    std::size_t worst = count_;
    double largest = kTolerance;
    for (std::size_t k = 0; k < kCount; ++k) {
      for (std::size_t i = 0; i < count_; ++i) {
        if (pieces_[i].error[k] <= largest * totals[k]) continue;
        largest = pieces_[i].error[k] / totals[k];
        worst = i;
      }
    }
    return worst;
  }

  HWY_INLINE std::size_t likeliest_to_hide_a_peak(const Values& totals) const {
    const Values log_totals = in_logs(totals);
    std::size_t worst = count_;
    double highest = kNegligibleLog;
    for (std::size_t k = 0; k < kCount; ++k) {
      for (std::size_t i = 0; i < count_; ++i) {
        if (!(pieces_[i].ceiling[k] - log_totals[k] > highest)) continue;
        highest = pieces_[i].ceiling[k] - log_totals[k];
        worst = i;
      }
    }
    return worst;
  }

  using Terms = std::array<std::array<Folded, kCount>, kPacks>;

  HWY_INLINE void watch_exponents(const Terms& terms, std::size_t k, Piece& piece) {
    piece.ceiling[k] = -HUGE_VAL;
    for (const double sign : {1.0, -1.0}) {
      Lanes lows(HUGE_VAL), highs(-HUGE_VAL);
      for (const auto& pack : terms) {
        const Lanes exponent = pack[k].even + Lanes(sign) * pack[k].odd;
        lows = min(lows, exponent);
        highs = max(highs, exponent);
      }
      const double high = -min_of_lanes(-highs), range = high - min_of_lanes(lows);
      // A parabola rises between these nodes by a hundredth of its range at most.
      if (range > kResolvedLogRange) piece.ceiling[k] = max(piece.ceiling[k], high + range / 8.0);
      if (high > log_scale_[k] + 100.0) rescale(k, high);
    }
  }

  HWY_INLINE void rescale(std::size_t k, double log_scale) {
    const double factor = std::exp(log_scale_[k] - log_scale);
    for (std::size_t i = 0; i < count_; ++i) {
      pieces_[i].sum[k] *= factor;
      pieces_[i].error[k] *= factor;
    }
    log_scale_[k] = log_scale;
  }

  HWY_NOINLINE void evaluate(double from, double to, std::size_t index) {
    Piece& piece = pieces_[index] = {from, to, {}, {}, {}};
    const auto row = [](const QuadratureRule::Row& values, std::size_t pack)
                         HWY_ATTR { return load<Lanes>(values.data() + pack * kLanes<Lanes>); };
    Terms terms;
    for (std::size_t pack = 0; pack < kPacks; ++pack)
      terms[pack] = integrand_(Lanes(from) + Lanes(to - from) * row(rule_.nodes, pack));
    for (std::size_t k = 0; k < kCount; ++k) {
      if (is_sharp_) watch_exponents(terms, k, piece);
      Lanes sum(0.0), last(0.0), before_last(0.0);
      for (std::size_t pack = 0; pack < kPacks; ++pack) {
        const Folded& term = terms[pack][k];
        const Lanes even = term.even - Lanes(log_scale_[k]);
        const Lanes value = term.weight * (exp_or_tiny(even + term.odd) + exp_or_tiny(even - term.odd));
        sum = sum + value * row(rule_.weights, pack);
        last = last + value * row(rule_.tail_weights[0], pack);
        before_last = before_last + value * row(rule_.tail_weights[1], pack);
      }
      // Gauss's rule is exact to twice the tail's degree, so its error is near the tail's square. The power
      // 1.5 leaves a margin.
      const double mean = sum_of_lanes(sum);
      const double tail = std::abs(sum_of_lanes(last)) + std::abs(sum_of_lanes(before_last));
      piece.sum[k] = (to - from) * mean;
      piece.error[k] = (to - from) * tail * std::sqrt(tail / (mean + 1e-300));
    }
  }

  const Integrand& integrand_;
  const QuadratureRule& rule_ = quadrature_rule();
  bool is_sharp_;
  Values log_scale_;
  std::size_t count_ = 0;
  std::array<Piece, kMostPieces> pieces_;
};

}  // namespace vestib::heading::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
