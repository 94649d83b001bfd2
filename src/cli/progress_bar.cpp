#include "cli/progress_bar.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <condition_variable>
#include <cstdio>

#include "vestib/core/text.h"

namespace vestib {
namespace {

constexpr const char* kClearLine = "\r\033[K";

std::string bar_line(const Progress::Snapshot& now) {
  constexpr std::size_t kWidth = 30;
  const std::string done(static_cast<std::size_t>(now.fraction * kWidth), '#');
  std::string line = fmt::format("{} [{:.<{}}] {:3.0f}%", now.stage, done, kWidth, 100.0 * now.fraction);
  if (now.stage_elapsed_s > 1.0 && now.fraction > 0.0) {
    line += fmt::format(", {} left",
                        duration_in_words(std::ceil(now.stage_elapsed_s * (1.0 / now.fraction - 1.0))));
  }
  return line;
}

void paint(const std::stop_token& stop, const Progress& progress) {
  using namespace std::chrono_literals;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any wake;
  bool painted = false;
  while (!wake.wait_for(lock, stop, painted ? 100ms : 300ms, [&] { return stop.stop_requested(); })) {
    const Progress::Snapshot now = progress.snapshot();
    if (now.stage.empty()) continue;
    std::fputs((kClearLine + bar_line(now)).c_str(), stderr);
    painted = true;
  }
  if (painted) std::fputs(kClearLine, stderr);
}

}  // namespace

ProgressBar::ProgressBar(const Progress& progress, bool quiet) {
  if (!quiet && isatty(STDERR_FILENO) != 0) painter_ = std::jthread(paint, std::cref(progress));
}

}  // namespace vestib
