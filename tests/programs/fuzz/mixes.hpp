// Mixes add up, keep their caps, and the best one is the best.
#pragma once

#include <numeric>

#include "input.hpp"

namespace fuzz {

/// To the last bit, but for a share so small that its tokens underflow.
inline bool keeps_limits(const dw::Mix<std::vector<double>>& mix, const std::vector<dw::Source>& sources,
                         double max_epochs = dw::unlimited) {
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (mix.weights[i] < sources[i].min_share - 1e-300 || mix.weights[i] > sources[i].max_share ||
        mix.epochs[i] > std::min(sources[i].max_epochs, max_epochs))
      return false;
  }
  return true;
}

inline void fuzz_mix(Input& in) {
  std::vector<dw::Source> sources(in.size(0, 6));
  std::vector<double> weights;
  for (dw::Source& source : sources) {
    source = {in.count(), in.limit(1, 0.01, 100), in.number(0.01, 1e7), in.limit(dw::unlimited, 0.1, 100)};
    source.min_share = in.limit(0, 1e-3, 0.3), source.max_share = in.limit(1, 0.2, 1);
    source.importance = in.limit(source.importance, 1e-3, 0.3);
    weights.push_back(in.number(0.01, 100));
  }
  const double tokens = in.count();
  const auto blended = dw::blend(sources, weights, tokens);
  const auto best = dw::best_mix(sources, tokens);
  const auto even = dw::unimax(sources, tokens);
  EXPECT(tokens == 0 || keeps_limits(best, sources));
  EXPECT(!best.over_cap && !even.over_cap && !dw::to_string(best).empty());
  // A weight that only rounds to its bound frees a few tokens for the other sources.
  double worth = 0;
  bool is_bounded = false;
  for (const dw::Source& source : sources) {
    worth = std::max(worth, source.worth);
    is_bounded = is_bounded || source.min_share > 0 || source.max_share < 1;
  }
  const double freed = is_bounded ? 1e-14 * tokens * worth : 0;
  for (const auto* mix : {&blended, &best, &even}) {
    oracle::Wide sum = 0;
    for (const double share : mix->tokens) sum += share;
    EXPECT(agree(tokens, sum, 1e-14) && is_number(mix->effective_tokens));
    EXPECT(!keeps_limits(*mix, sources) ||
           mix->effective_tokens <= best.effective_tokens * (1 + 1e-9) + freed + 1e-300);
  }
}

/// No weights near the plan's own do better, and the safe plan is within its tolerance. Under laws, the best
/// mix for a plan's own model and length keeps the limits too.
inline void fuzz_mix_plan(Input& in) {
  const dw::BoundedLaw law = in.usual_law();
  const bool is_usual = in.ConsumeBool();
  const dw::Budget b = is_usual ? in.usual_budget() : in.budget();
  std::vector<dw::Source> sources(in.size(1, 4));
  for (dw::Source& source : sources) {
    source.unique_tokens = is_usual ? in.within(1e7, 1e13) : in.count();
    source.worth = is_usual ? in.within(0.1, 3) : in.limit(1, 0.01, 100);
    source.max_epochs = in.ConsumeBool() ? in.within(0.5, 100) : dw::unlimited;
    source.min_share = in.ConsumeBool() ? in.within(1e-3, 0.3) : 0;
    source.max_share = in.ConsumeBool() ? in.within(0.3, 1) : 1;
    if (in.ConsumeBool()) source.importance = in.within(1e-4, 0.3);
  }
  const auto check = [&](const auto& plan) {
    EXPECT(oracle::meets_limits(plan, b.with_unique_tokens(dw::unlimited), b.flops));
    EXPECT(keeps_limits(plan.mix, sources, b.max_epochs));
    EXPECT(
        agree(plan.run.tokens, std::accumulate(plan.mix.tokens.begin(), plan.mix.tokens.end(), 0.0L), 1e-12));
    EXPECT(agree(plan.loss, dw::loss(law, plan.run.params, plan.mix), 1e-9));
  };
  const auto plan = dw::plan(law, b, sources);
  check(plan);
  std::vector<double> weights = plan.mix.weights;
  for (double& weight : weights) weight = weight * in.within(0.97, 1.03);
  const auto rival = dw::blend(sources, weights, plan.run.tokens);
  if (keeps_limits(rival, sources, b.max_epochs))
    EXPECT(dw::loss(law, plan.run.params, rival) >= plan.loss - 1e-4);
  const auto fixed = dw::best_mix(std::array{law, dw::presets::bounded_small}, plan.run.params,
                                  plan.mix.sources, plan.run.tokens);
  EXPECT(keeps_limits(fixed, sources, b.max_epochs) && !dw::to_string(plan).empty());
  EXPECT(agree(plan.run.tokens, std::accumulate(fixed.tokens.begin(), fixed.tokens.end(), 0.0L), 1e-12));
  if (in.size(0, 3) > 0) return;
  const auto safe = dw::safe_plan(std::array{law}, b, sources, 0.01);
  check(safe);
  EXPECT(safe.loss <= plan.loss + 0.01 + 1e-4);
}

}  // namespace fuzz
