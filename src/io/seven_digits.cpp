#include "io/seven_digits.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace vestib {
namespace {

static_assert(std::endian::native == std::endian::little, "digits are laid out in words, lowest byte first");

// Up to 10^12 times a float is exact in a double, so rounding to 7 digits is exact down to 10^-6.
constexpr int kLowestPower = -6;
constexpr int kHighestPower = 6;

constexpr double power_of_ten(int power) {
  double value = 1.0;
  for (int i = 0; i < (power < 0 ? -power : power); ++i) value *= 10.0;
  return power < 0 ? 1.0 / value : value;
}

/// 10^(kLowestPower - 1) and upwards.
constexpr auto kPowers = [] {
  std::array<double, 24> powers{};
  for (std::size_t i = 0; i < powers.size(); ++i)
    powers[i] = power_of_ten(static_cast<int>(i) + kLowestPower - 1);
  return powers;
}();

double power(int exponent) { return kPowers[static_cast<std::size_t>(exponent - kLowestPower + 1)]; }

/// The seven digits of `number`, one to a byte, the first in the lowest.
std::uint64_t spread_digits(std::uint64_t number) {
  const std::uint64_t fours = number / 10000 | (number % 10000) << 32U;
  const std::uint64_t hundreds = (fours * 10486 >> 20U) & 0x0000007F0000007FU;
  const std::uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16U;
  const std::uint64_t tens = (pairs * 103 >> 10U) & 0x000F000F000F000FU;
  return (tens | (pairs - 10 * tens) << 8U) >> 8U;
}

void put(char* out, std::uint64_t word) { std::memcpy(out, &word, sizeof word); }

char* write_number(float value, char* out) {
  const double magnitude = std::abs(static_cast<double>(value));
  if (!(magnitude >= power(kLowestPower) && magnitude < 9999999.5)) {
    if (std::isnan(value)) return out;
    if (value != 0.0F) return fmt::format_to(out, "{:.7g}", value);
    *out = '0';
    return out + 1;
  }
  const int binary_exponent = static_cast<int>(std::bit_cast<std::uint64_t>(magnitude) >> 52U) - 1023;
  int exponent = (binary_exponent * 1233) >> 12;  // times log10(2), rounded down
  exponent += magnitude >= power(exponent + 1) ? 1 : 0;
  // Adding 2^52 rounds to the nearest whole number and leaves it in the low bits.
  std::uint64_t number =
      std::bit_cast<std::uint64_t>(magnitude * power(kHighestPower - exponent) + 0x1p52) & 0xFFFFFFFFU;
  if (number == 10000000) {
    number = 1000000;
    ++exponent;
  }
  const std::uint64_t spread = spread_digits(number);
  const std::uint64_t digits = spread | 0x3030303030303030U;
  const int significant = 8 - std::countl_zero(spread) / 8;

  *out = '-';
  out += value < 0.0F ? 1 : 0;
  const bool scientific = exponent < -4;
  const int shown_exponent = scientific ? 0 : exponent;
  const int whole_digits = std::max(shown_exponent + 1, 0);
  const int point_at = std::max(whole_digits, 1);
  const int fraction_at = point_at + 1 + std::max(-shown_exponent - 1, 0);
  put(out, shown_exponent < 0 ? 0x3030303030303030U : digits);
  out[point_at] = '.';
  put(out + fraction_at, digits >> (8 * whole_digits));
  out += significant <= whole_digits ? whole_digits : fraction_at + significant - whole_digits;
  if (!scientific) return out;
  put(out, 0x30302D65U + (static_cast<std::uint64_t>(-exponent) << 24U));  // "e-0N"
  return out + 4;
}

}  // namespace

void format_seven_digits(std::span<const float> values, NumberText* texts) {
  for (const float value : values) {
    char buffer[32];
    const auto length = static_cast<unsigned char>(write_number(value, buffer) - buffer);
    std::memcpy(texts->text, buffer, sizeof texts->text);
    texts++->length = length;
  }
}

}  // namespace vestib
