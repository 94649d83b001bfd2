#include <benchmark/benchmark.h>

#include "vestib/balance/simulation.h"

namespace vestib {
namespace {

void cohort(benchmark::State& state) {
  Progress progress;
  for ([[maybe_unused]] const auto iteration : state)
    benchmark::DoNotOptimize(simulate_cohort({}, 34, 40, kDefaultSeed, progress));
}
// One run to a process, as a user has it: a second would find its memory already mapped.
BENCHMARK(cohort)->UseRealTime()->Iterations(1);

}  // namespace
}  // namespace vestib

BENCHMARK_MAIN();
