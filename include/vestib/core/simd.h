#pragma once

#include <functional>
#include <string>

namespace vestib {

/// The instruction set that SIMD kernels use on this CPU, such as "AVX2".
std::string simd_target();

/// For tests: calls `work` once with each instruction set that this CPU supports. Not thread-safe.
void for_each_simd_target(const std::function<void()>& work);

/// While it lives, this thread treats denormal numbers as zero. Filters at rest decay into them, where some
/// CPUs are a hundred times slower.
class FlushDenormals {
 public:
  FlushDenormals();
  ~FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  [[maybe_unused]] unsigned saved_mode_ = 0;
};

}  // namespace vestib
