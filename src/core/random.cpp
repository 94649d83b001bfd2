#include "vestib/core/random.h"

#include <Random123/philox.h>

#include <algorithm>

#include "vestib/core/units.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/random.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vestib::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kCountersPerBatch = RandomStream::kBatch / 4;

// Random123 makes the words; written as a plain loop over counters, the compiler runs it in lanes.
HWY_INLINE void philox_words(std::array<std::uint32_t, 2> key, std::uint64_t batch,
                             std::uint32_t* HWY_RESTRICT words) {
  for (std::uint32_t i = 0; i < kCountersPerBatch; ++i) {
    const r123::Philox4x32::ctr_type counter = {
        {i, static_cast<std::uint32_t>(batch), static_cast<std::uint32_t>(batch >> 32U), 0}};
    const auto made = r123::Philox4x32()(counter, {{key[0], key[1]}});
    for (std::size_t word = 0; word < 4; ++word) words[word * kCountersPerBatch + i] = made[word];
  }
}

// Box and Muller's transform: the first half of a batch's words gives radii, the second half angles.
void normal_batches(std::array<std::uint32_t, 2> key, std::uint64_t first_batch, std::size_t batches,
                    float* values) {
  constexpr std::size_t kPairs = RandomStream::kBatch / 2;
  const hn::CappedTag<float, kPairs> d;
  const hn::RebindToUnsigned<decltype(d)> du;
  const hn::RebindToSigned<decltype(d)> di;
  HWY_ALIGN std::uint32_t words[RandomStream::kBatch];
  for (std::size_t batch = 0; batch < batches; ++batch, values += RandomStream::kBatch) {
    philox_words(key, first_batch + batch, words);
    for (std::size_t i = 0; i < kPairs; i += hn::Lanes(d)) {
      const auto top_bits = hn::ConvertTo(d, hn::BitCast(di, hn::ShiftRight<1>(hn::Load(du, words + i))));
      const auto uniform = hn::MulAdd(top_bits, hn::Set(d, 0x1p-31F), hn::Set(d, 0x1p-32F));
      const auto radius = hn::Sqrt(hn::Abs(hn::Mul(hn::Set(d, -2.0F), hn::Log(d, uniform))));
      const auto angle = hn::Mul(hn::ConvertTo(d, hn::BitCast(di, hn::Load(du, words + kPairs + i))),
                                 hn::Set(d, static_cast<float>(kPi * 0x1p-31)));
      hn::StoreU(hn::Mul(radius, hn::Cos(d, angle)), d, values + i);
      hn::StoreU(hn::Mul(radius, hn::Sin(d, angle)), d, values + kPairs + i);
    }
  }
}

}  // namespace vestib::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vestib {
namespace {

// The counter's last word keeps a stream's uses apart; 0 is the normal numbers'.
enum class Use : std::uint32_t { uniform = 1, branch = 2 };

std::uint64_t philox_bits(std::array<std::uint32_t, 2> key, Use use, std::uint64_t index) {
  const r123::Philox4x32::ctr_type counter = {{0, static_cast<std::uint32_t>(index),
                                               static_cast<std::uint32_t>(index >> 32U),
                                               static_cast<std::uint32_t>(use)}};
  const auto words = r123::Philox4x32()(counter, {{key[0], key[1]}});
  return std::uint64_t{words[0]} << 32U | words[1];
}

}  // namespace

HWY_EXPORT(normal_batches);

RandomStream::RandomStream(std::uint64_t seed)
    : key_{static_cast<std::uint32_t>(seed), static_cast<std::uint32_t>(seed >> 32U)} {}

RandomStream RandomStream::branch(std::uint64_t label) const {
  return RandomStream(philox_bits(key_, Use::branch, label));
}

void RandomStream::fill_normal(std::uint64_t first, std::span<float> values) const {
  while (!values.empty()) {
    const std::size_t skipped = first % kBatch;
    std::size_t count = values.size() / kBatch * kBatch;
    if (skipped == 0 && count > 0) {
      HWY_DYNAMIC_DISPATCH(normal_batches)(key_, first / kBatch, count / kBatch, values.data());
    } else {
      std::array<float, kBatch> batch{};
      HWY_DYNAMIC_DISPATCH(normal_batches)(key_, first / kBatch, 1, batch.data());
      count = std::min(kBatch - skipped, values.size());
      std::copy_n(batch.data() + skipped, count, values.data());
    }
    first += count;
    values = values.subspan(count);
  }
}

double RandomStream::uniform(std::uint64_t index) const {
  return (static_cast<double>(philox_bits(key_, Use::uniform, index) >> 12U) + 0.5) * 0x1p-52;
}

}  // namespace vestib
#endif
