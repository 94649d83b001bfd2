#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

namespace vestib {

/// Where cells end. Finding them all first, in SIMD, lets the CPU parse several cells at once.
class Separators {
 public:
  /// Delimiters and line ends; with blanks as the delimiter, tabs too.
  Separators(std::string_view text, char delimiter);

  /// Makes `next` go on from `at`.
  void seek(const char* at) {
    const auto offset = static_cast<std::size_t>(at - begin_);
    word_ = offset / 64;
    bits_ = marks_[word_] & (~std::uint64_t{0} << (offset % 64));
  }

  /// The next separator, or at last the end of the text.
  const char* next() {
    while (bits_ == 0) bits_ = marks_[++word_];
    const char* found = begin_ + 64 * word_ + std::countr_zero(bits_);
    bits_ &= bits_ - 1;
    return found;
  }

 private:
  const char* begin_;
  std::vector<std::uint64_t> marks_;  // a bit for each byte
  std::size_t word_ = 0;
  std::uint64_t bits_ = 0;
};

}  // namespace vestib
