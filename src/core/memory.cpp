#include "vestib/core/memory.h"

#include <sys/mman.h>

#include <memory>

namespace vestib {

void prefer_huge_pages(void* data, std::size_t bytes) {
  constexpr std::size_t kHugePageBytes = std::size_t{2} << 20U;
  if (std::align(kHugePageBytes, kHugePageBytes, data, bytes) != nullptr) madvise(data, bytes, MADV_HUGEPAGE);
}

}  // namespace vestib
