#include "io/table/separators.h"

#include <string>

#include "io/table/record.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/table/separators.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vestib::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void mark_blocks(const char* text, std::size_t blocks, char delimiter, std::uint64_t* marks) {
  const hn::CappedTag<std::uint8_t, 64> d;
  const auto own = hn::Set(d, static_cast<std::uint8_t>(delimiter));
  const auto other = hn::Set(d, static_cast<std::uint8_t>(delimiter == kBlanks ? '\t' : delimiter));
  for (std::size_t block = 0; block < blocks; ++block, text += 64) {
    marks[block] = 0;
    for (std::size_t i = 0; i < 64; i += hn::Lanes(d)) {
      const auto bytes = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(text + i));
      const auto ends_line = hn::Or(hn::Eq(bytes, hn::Set(d, '\n')), hn::Eq(bytes, hn::Set(d, '\r')));
      std::uint64_t bits = 0;
      hn::StoreMaskBits(d, hn::Or(ends_line, hn::Or(hn::Eq(bytes, own), hn::Eq(bytes, other))),
                        reinterpret_cast<std::uint8_t*>(&bits));
      marks[block] |= bits << i;
    }
  }
}

}  // namespace vestib::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vestib {

HWY_EXPORT(mark_blocks);

Separators::Separators(std::string_view text, char delimiter)
    : begin_(text.data()), marks_(text.size() / 64 + 1) {
  const std::size_t whole_blocks = text.size() / 64;
  HWY_DYNAMIC_DISPATCH(mark_blocks)(text.data(), whole_blocks, delimiter, marks_.data());
  std::string last(text.substr(64 * whole_blocks));
  last.resize(64, '\n');
  HWY_DYNAMIC_DISPATCH(mark_blocks)(last.data(), 1, delimiter, &marks_.back());
}

}  // namespace vestib
#endif
