#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace vestib {

inline constexpr std::uint64_t kDefaultSeed = 1;

/// Counter-based random numbers (Philox4x32-10). Each number depends only on the seed, the stream's path and
/// its own index, so results do not depend on threads or on how work is split.
class RandomStream {
 public:
  /// Numbers are made this many at a time; whole, aligned batches are the fastest to ask for.
  static constexpr std::size_t kBatch = 64;

  explicit RandomStream(std::uint64_t seed);

  /// An independent stream, such as `stream.branch(person).branch(trial)`.
  RandomStream branch(std::uint64_t label) const;

  /// Standard normal numbers `first`, `first + 1`, ...; their tails end at 6.7.
  void fill_normal(std::uint64_t first, std::span<float> values) const;

  /// Uniform number `index`, inside (0, 1) and independent of the normal ones.
  double uniform(std::uint64_t index) const;

 private:
  std::array<std::uint32_t, 2> key_;
};

}  // namespace vestib
