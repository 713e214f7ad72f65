#include <benchmark/benchmark.h>

#include <datawall/mix.hpp>
#include <datawall/presets.hpp>

#include "race.hpp"
#include "support/random.hpp"

namespace bench {
namespace {

namespace dw = datawall;

/// The sources have about 200B tokens in all, so that at 1e23 FLOPs most are repeated.
template <class Planner>
void enter_plan(const std::string& name, std::size_t count, double floors, Planner planner) {
  enter("Plan over sources, a source: " + name + " / " + std::to_string(count) + " sources", "datawall",
        count, [=]() -> Work {
          testing::Random random(1);
          const auto parts = static_cast<double>(count);
          std::vector<dw::Source> sources(count);
          for (dw::Source& source : sources)
            source = dw::Source{random.scale(1e10, 1e12) / parts, random.scale(0.5, 2)}.with_min_share(
                floors / parts);
          return [=] { benchmark::DoNotOptimize(planner(dw::Budget{1e23}, sources)); };
        });
}

}  // namespace

void enter_mix_races() {
  const auto best = [](const dw::Budget& budget, const auto& sources) {
    return dw::plan(dw::presets::bounded_c4, budget, sources);
  };
  const auto safe = [](const dw::Budget& budget, const auto& sources) {
    return dw::safe_plan(dw::presets::recipes, budget, sources);
  };
  const auto fixed = [](const dw::Budget& /*budget*/, const auto& sources) {
    return dw::best_mix(dw::presets::recipes, 2e10, sources, 8e11);
  };
  for (const std::size_t count : {10U, 100U, 1000U}) {
    enter_plan("`plan`", count, 0, best);
    enter_plan("`plan`, with `min_share`", count, 0.1, best);
    enter_plan("`safe_plan`", count, 0, safe);
    enter_plan("`best_mix` under `recipes`", count, 0, fixed);
  }
}

}  // namespace bench
