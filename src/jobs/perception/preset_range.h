#pragma once

namespace vestib {

// Multiples of the believed gravity. clark2015 rests on human data up to 2, and has no resting state beyond
// about 5.
inline constexpr double kExtrapolatedAbove = 2.0;
inline constexpr double kRefusedAbove = 4.0;

}  // namespace vestib
