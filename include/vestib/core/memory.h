#pragma once

#include <cstddef>
#include <vector>

namespace vestib {

void prefer_huge_pages(void* data, std::size_t bytes);

/// An empty vector with room for `size` values. Long series spend more time in page faults than in
/// arithmetic unless they sit on huge pages.
template <class T>
std::vector<T> reserved_series(std::size_t size) {
  std::vector<T> values;
  values.reserve(size);
  prefer_huge_pages(values.data(), size * sizeof(T));
  return values;
}

template <class T>
std::vector<T> zeroed_series(std::size_t size) {
  std::vector<T> values = reserved_series<T>(size);
  values.resize(size);
  return values;
}

}  // namespace vestib
