#include "io/seven_digits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/seven_digits.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vestib::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> kReals;
constexpr hn::ScalableTag<std::uint64_t> kWords;
using Reals = hn::Vec<decltype(kReals)>;
using Words = hn::Vec<decltype(kWords)>;

HWY_INLINE Reals real(double value) { return hn::Set(kReals, value); }
HWY_INLINE Words word(std::uint64_t value) { return hn::Set(kWords, value); }

/// Adding 2^52 rounds to a whole number and leaves it in the low bits.
HWY_INLINE Words rounded(Reals values) {
  return hn::BitCast(kWords, values + real(0x1p52)) & word(0xFFFFFFFFU);
}

/// The seven digits of each number, one to a byte, the first in the lowest.
HWY_INLINE Words spread_digits(Words number) {
  const Words upper = hn::ShiftRight<40>(number * word(109951163));  // over 10,000
  const Words fours = upper | hn::ShiftLeft<32>(number - upper * word(10000));
  const Words hundreds = hn::ShiftRight<20>(fours * word(10486)) & word(0x0000007F0000007FU);
  const Words pairs = hundreds | hn::ShiftLeft<16>(fours - hundreds * word(100));
  const Words tens = hn::ShiftRight<10>(pairs * word(103)) & word(0x000F000F000F000FU);
  return hn::ShiftRight<8>(tens | hn::ShiftLeft<8>(pairs - tens * word(10)));
}

/// How many digits are left without the trailing zeros; at least one.
HWY_INLINE Reals significant_digits(Words spread) {
  Words used = (spread + word(0x7F7F7F7F7F7F7F7FU)) & word(0x8080808080808080U);
  used = used | hn::ShiftRight<8>(used) | word(0x80);
  used = used | hn::ShiftRight<16>(used);
  used = used | hn::ShiftRight<32>(used);
  const Words count = hn::ShiftRight<56>(hn::ShiftRight<7>(used) * word(0x0101010101010101U));
  return hn::BitCast(kReals, count | hn::BitCast(kWords, real(0x1p52))) - real(0x1p52);
}

void cut_into_pieces(const float* values, SevenDigitTile::Pieces& pieces) {
  const Reals zero = real(0.0), one = real(1.0), eight_digits = real(9999999.5);
  const Words ascii = word(0x3030303030303030U);
  for (std::size_t i = 0; i < SevenDigitTile::kSize; i += hn::Lanes(kReals)) {
    const Reals value = hn::PromoteTo(kReals, hn::LoadU(hn::Rebind<float, decltype(kReals)>(), values + i));
    const auto is_usual = hn::Abs(value) < eight_digits;
    // The largest power of ten that leaves seven digits. Down to 1e-6 every product is exact.
    Reals scaled = hn::Abs(value), exponent = real(6.0);
    for (const auto& [power, factor] :
         {std::pair(32, 1e32), {16, 1e16}, {8, 1e8}, {4, 1e4}, {2, 1e2}, {1, 1e1}}) {
      const auto fits = scaled * real(factor) < eight_digits;
      scaled = hn::IfThenElse(fits, scaled * real(factor), scaled);
      exponent = exponent - hn::IfThenElseZero(fits, real(power));
    }
    exponent = hn::IfThenZeroElse(value == zero, exponent);
    const Words spread = spread_digits(rounded(hn::IfThenElseZero(is_usual, scaled)));
    const Reals significant = significant_digits(spread);

    const auto is_scientific = exponent < real(-4.0);
    const Reals shown_exponent = hn::IfThenZeroElse(is_scientific, exponent);
    const Reals whole_digits = hn::Max(shown_exponent + one, zero);
    const Reals head_at = hn::IfThenElseZero(value < zero, one);
    const Reals point_at = head_at + hn::Max(whole_digits, one);
    const Reals fraction_at = point_at + hn::Max(zero - shown_exponent, one);
    const Reals exponent_at =
        hn::IfThenElse(whole_digits < significant, fraction_at + significant - whole_digits, point_at);
    const Reals length =
        hn::IfThenElseZero(is_usual, exponent_at + hn::IfThenElseZero(is_scientific, real(4.0)));
    const Reals low_places =
        head_at + real(0x1p8) * point_at + real(0x1p16) * fraction_at + real(0x1p24) * exponent_at;
    const Words power = rounded(hn::Abs(exponent));
    const Words power_tens = hn::ShiftRight<10>(power * word(103));

    hn::StoreU(hn::IfThenElse(hn::RebindMask(kWords, shown_exponent < zero), ascii, spread | ascii), kWords,
               &pieces.head[i]);
    hn::StoreU((spread | ascii) >> hn::ShiftLeft<3>(rounded(whole_digits)), kWords, &pieces.fraction[i]);
    hn::StoreU(
        word(0x30302D65U) | hn::ShiftLeft<16>(power_tens) | hn::ShiftLeft<24>(power - power_tens * word(10)),
        kWords, &pieces.exponent[i]);
    hn::StoreU(rounded(low_places) | hn::ShiftLeft<32>(rounded(length)), kWords, &pieces.places[i]);
  }
}

}  // namespace vestib::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vestib {

HWY_EXPORT(cut_into_pieces);

void SevenDigitTile::prepare(std::span<const float> values) {
  values_ = values;
  if (values.size() == kSize) return HWY_DYNAMIC_DISPATCH(cut_into_pieces)(values.data(), pieces_);
  std::array<float, kSize> padded{};
  std::ranges::copy(values, padded.begin());
  HWY_DYNAMIC_DISPATCH(cut_into_pieces)(padded.data(), pieces_);
}

char* SevenDigitTile::write_unusual(float value, char* out) {
  return std::isnan(value) ? out : fmt::format_to(out, "{:.7g}", value);
}

}  // namespace vestib
#endif
