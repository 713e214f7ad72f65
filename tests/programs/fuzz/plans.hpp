// Plans keep their limits to the last bit, and no rival run beats them.
#pragma once

#include "input.hpp"

namespace fuzz {

/// Under a law whose best run is always found.
template <class Law>
void fuzz_plan(Input& in, const Law& law) {
  const dw::Budget b = in.budget();
  const dw::Plan plan = dw::plan(law, b);
  EXPECT(plan.loss > 0 && plan.flops <= b.flops && oracle::meets_limits(plan, b, b.flops));
  const dw::Plan rival{
      {plan.run.params * in.number(1e-3, 1e3), b.unique_tokens, plan.run.tokens * in.number(1e-3, 1e3)}};
  if (oracle::meets_limits(rival, b, b.flops)) EXPECT(dw::loss(law, rival.run) >= plan.loss * (1 - 1e-9));
  dw::Plan frontier[4];
  dw::batch::frontier(law, b, std::array{b.flops, b.flops, b.flops, b.flops}, frontier);
  EXPECT(agree(frontier[3].loss, plan.loss, 1e-9) && dw::reachable_loss(law, b) <= plan.loss * (1 + 1e-9));
  const double target = plan.loss * in.number(0.99, 2);
  const auto cheapest = dw::cheapest_plan(law, b.to_target(target));
  EXPECT(cheapest ? cheapest->loss <= target : target < plan.loss * (1 + 1e-9));
  const std::optional<double> unique = dw::unique_tokens_needed(law, b, target);
  if (unique) EXPECT(dw::plan(law, b.with_unique_tokens(*unique)).loss <= target * (1 + 1e-9));
}

/// The search may miss a valley of this law, but it must reach the floor of the one that it finds.
inline void fuzz_plan(Input& in, const dw::BoundedLaw& law) {
  const dw::Budget b = in.budget();
  const dw::Plan plan = dw::plan(law, b);
  EXPECT(oracle::meets_limits(plan, b, b.flops));
  EXPECT(agree(plan.loss, exact_loss(law, plan.run), 1e-9));
  const dw::Plan rival{{plan.run.params * in.within(0.999, 1.001), b.unique_tokens,
                        plan.run.tokens * in.within(0.999, 1.001)}};
  if (oracle::meets_limits(rival, b, b.flops)) EXPECT(exact_loss(law, rival.run) >= plan.loss * (1 - 1e-5));
}

inline bool holds(const dw::NearBest& range, const dw::Run& run, double slack) {
  const double epochs = run.tokens / run.unique_tokens;
  return run.params * slack >= range.min_params && run.params <= range.max_params * slack &&
         epochs * slack >= range.min_epochs && epochs <= range.max_epochs * slack;
}

/// No run that is as good is cheaper than the efficient plan, or outside near_best.
inline void fuzz_efficient_plan(Input& in) {
  const dw::DecayLaw law{{in.within(1, 3), in.within(100, 1e3), in.within(300, 5e3), in.within(0.25, 0.45),
                          in.within(0.25, 0.45)},
                         in.within(1, 100),
                         in.within(1, 100)};
  const dw::Budget b = in.ConsumeBool() ? in.usual_budget() : in.budget();
  const double tolerance = in.number(1e-3, 0.3);
  const dw::Plan best = dw::plan(law, b);
  const dw::Plan cheap = dw::efficient_plan(law, b, tolerance);
  EXPECT(oracle::meets_limits(cheap, b, b.flops));
  EXPECT(cheap.flops <= best.flops);
  EXPECT(exact_loss(law, cheap.run) <= (best.loss + tolerance) * (1 + 1e-9));
  if (tolerance < 1e-4 * best.loss || tolerance > 1 || b.unique_tokens > 1e50) return;
  const dw::NearBest range = dw::near_best(law, b, tolerance);
  EXPECT(holds(range, best.run, 1.01));
  EXPECT(holds(range, cheap.run, 1.01));
  const dw::Plan rival{
      {cheap.run.params * in.within(0.1, 10), b.unique_tokens, cheap.run.tokens * in.within(0.1, 10)}};
  if (!oracle::meets_limits(rival, b, b.flops) || exact_loss(law, rival.run) > best.loss + 0.99 * tolerance)
    return;
  EXPECT(!oracle::meets_limits(rival, b, cheap.flops * (1 - 1e-6)));
  EXPECT(holds(range, rival.run, 1.01));
}

/// Its worst regret is no more than that of any law's own plan, give or take a missed valley.
inline void fuzz_safe_plan(Input& in) {
  std::vector<dw::BoundedLaw> laws(in.size(1, 3));
  for (dw::BoundedLaw& law : laws) law = in.usual_law();
  const dw::Budget b = in.usual_budget();
  const double tolerance = in.ConsumeBool() ? in.within(1e-3, 0.1) : 0;
  std::vector<dw::Plan> own;
  for (const dw::BoundedLaw& law : laws) {
    // Where the best run learns next to nothing, the cheapest is no run at all, which is refused.
    if (own.emplace_back(dw::plan(law, b)).loss > law.E + law.M - 1) return;
  }
  const dw::Plan safe = accepted([&] { return dw::safe_plan(laws, b, tolerance); });
  EXPECT(oracle::meets_limits(safe, b, b.flops));
  oracle::Wide highest = 0;
  for (const dw::BoundedLaw& law : laws) highest = std::max(highest, exact_loss(law, safe.run));
  EXPECT(agree(safe.loss, highest, 1e-9));
  const auto regret = [&](const dw::Run& run) {
    oracle::Wide worst = -1;
    for (std::size_t i = 0; i < laws.size(); ++i)
      worst = std::max(worst, exact_loss(laws[i], run) - own[i].loss);
    return worst;
  };
  constexpr double missed_valley = 0.008;
  for (const dw::Plan& rival : own) EXPECT(regret(safe.run) <= regret(rival.run) + tolerance + missed_valley);
}

}  // namespace fuzz
