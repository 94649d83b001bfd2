#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

namespace vestib {

/// Floats as printf's %.7g gives them, a tile at a time; NaN is empty. Printing is most of the cost of a long
/// result, and a general formatter takes twenty times as long.
class SevenDigitTile {
 public:
  static constexpr std::size_t kSize = 64;
  static constexpr std::size_t kRoomNeeded = 32;

  /// The pieces of each number's text, as little-endian words.
  struct Pieces {
    std::array<std::uint64_t, kSize> head;      ///< the digits, or zeros for a number below 1
    std::array<std::uint64_t, kSize> fraction;  ///< the digits after the point
    std::array<std::uint64_t, kSize> exponent;  ///< "e-07"
    std::array<std::uint64_t, kSize>
        places;  ///< a byte each: where the head, point, fraction and exponent go; the length
  };

  /// Takes up to `kSize` values, which must outlive the calls to `write`.
  void prepare(std::span<const float> values);

  /// Returns the end of the text. Whole words are stored, so there must be `kRoomNeeded` bytes at `out`.
  char* write(std::size_t index, char* out) const {
    static_assert(std::endian::native == std::endian::little);
    const std::uint64_t places = pieces_.places[index];
    const std::size_t head_at = places & 0xFFU, point_at = (places >> 8U) & 0xFFU,
                      fraction_at = (places >> 16U) & 0xFFU;
    const std::size_t exponent_at = (places >> 24U) & 0xFFU, length = places >> 32U;
    if (length == 0) return write_unusual(values_[index], out);
    *out = '-';
    std::memcpy(out + head_at, &pieces_.head[index], 8);
    out[point_at] = '.';
    std::memcpy(out + fraction_at, &pieces_.fraction[index], 8);
    std::memcpy(out + exponent_at, &pieces_.exponent[index], 4);
    return out + length;
  }

 private:
  static char* write_unusual(float value, char* out);

  std::span<const float> values_;
  Pieces pieces_{};
};

}  // namespace vestib
