#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace vestib {

/// How many bytes `parse_short_decimal` may read from the start of its cell.
inline constexpr std::ptrdiff_t kShortDecimalReach = 24;

/// Parses a cell such as "-12.3456", with up to 7 digits before the mark and 8 after; false for any other.
/// Sensors' readings vary in sign and length at random, so a parser that branches on them, as fast_float
/// does, spends most of its time on wrong guesses. The result is exact: both sides of the division are.
inline bool parse_short_decimal(const char* begin, const char* end, char mark, double& value) {
  constexpr std::uint64_t kOnes = 0x0101010101010101U;
  static constexpr std::array<std::uint32_t, 9> kPowers = {1,      10,      100,      1000,     10000,
                                                           100000, 1000000, 10000000, 100000000};
  const auto word_at = [](const char* at) {
    std::uint64_t word = 0;
    std::memcpy(&word, at, sizeof word);
    return word ^ ('0' * kOnes);
  };
  const auto leading_digits = [](std::uint64_t word) {
    return static_cast<unsigned>(std::countr_zero((word | (word + 0x76 * kOnes)) & (0x80 * kOnes))) / 8;
  };
  const auto number_in = [](std::uint64_t word, unsigned digits) {
    word = word << (32 - 4 * digits) << (32 - 4 * digits);
    word = (word * 10 + (word >> 8U)) & 0x00FF00FF00FF00FFU;
    word = (word * 100 + (word >> 16U)) & 0x0000FFFF0000FFFFU;
    return (word * 10000 + (word >> 32U)) & 0xFFFFFFFFU;
  };

  const std::uint64_t negative = *begin == '-' ? 1 : 0;
  const std::uint64_t whole = word_at(begin + negative);
  const unsigned whole_digits = leading_digits(whole);
  const char* at_mark = begin + negative + whole_digits;
  const std::uint64_t fraction = word_at(at_mark + 1);
  const auto fraction_digits = static_cast<std::size_t>(end - at_mark - (at_mark == end ? 0 : 1));
  if (whole_digits - 1 > 6 || fraction_digits > leading_digits(fraction) ||
      (at_mark != end && *at_mark != mark))
    return false;
  const std::uint64_t digits = number_in(whole, whole_digits) * kPowers[fraction_digits] +
                               number_in(fraction, static_cast<unsigned>(fraction_digits));
  const double size = static_cast<double>(static_cast<std::int64_t>(digits)) / kPowers[fraction_digits];
  value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | negative << 63U);
  return true;
}

}  // namespace vestib
