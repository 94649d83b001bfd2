#include "vestib/core/parallel.h"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <vector>

namespace vestib {

void with_threads(std::optional<int> threads, const std::function<void()>& work) {
  if (!threads) return work();
  tbb::task_arena(std::min(*threads, tbb::info::default_concurrency())).execute(work);
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count == 1) return task(0);
  std::mutex mutex;
  std::exception_ptr error;
  std::atomic<std::size_t> first_failed = count;
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t index) {
    if (index > first_failed) return;
    try {
      task(index);
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (index < first_failed) {
        first_failed = index;
        error = std::current_exception();
      }
    }
  });
  if (error) std::rethrow_exception(error);
}

void parallel_ranges(std::size_t count, const std::function<void(std::size_t, std::size_t)>& task) {
  constexpr std::size_t kRange = std::size_t{1} << 16U;
  parallel_for((count + kRange - 1) / kRange,
               [&](std::size_t index) { task(index * kRange, std::min(count, (index + 1) * kRange)); });
}

void ordered_blocks(std::size_t count, const std::function<std::string_view(std::size_t, std::string&)>& make,
                    const std::function<void(std::string_view)>& consume) {
  // Blocks leave in order, so no two in flight share a buffer.
  const auto threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  std::vector<std::string> buffers(threads == 1 ? 1 : 2 * threads);
  std::size_t next = 0;
  const auto number = [&](tbb::flow_control& flow) {
    if (next == count) flow.stop();
    return next++;
  };
  const auto fill = [&](std::size_t index) { return make(index, buffers[index % buffers.size()]); };
  tbb::parallel_pipeline(
      buffers.size(),
      tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, number) &
          tbb::make_filter<std::size_t, std::string_view>(tbb::filter_mode::parallel, fill) &
          tbb::make_filter<std::string_view, void>(tbb::filter_mode::serial_in_order, consume));
}

}  // namespace vestib
