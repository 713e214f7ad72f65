// Mixes add up, keep their caps, and the best one is the best.
#pragma once

#include "input.hpp"

namespace fuzz {

inline void fuzz_mix(Input& in) {
  std::vector<dw::Source> sources(in.size(0, 6));
  std::vector<double> weights;
  for (dw::Source& source : sources) {
    source = {in.count(), in.limit(1, 0.01, 100), in.number(0.01, 1e7), in.limit(dw::unlimited, 0.1, 100)};
    weights.push_back(in.number(0.01, 100));
  }
  const double tokens = in.count();
  const auto blended = dw::blend(sources, weights, tokens);
  const auto best = dw::best_mix(sources, tokens);
  const auto even = dw::unimax(sources, tokens);
  EXPECT(!best.over_cap && !even.over_cap && !dw::to_string(best).empty());
  for (const auto* mix : {&blended, &best, &even}) {
    oracle::Wide sum = 0;
    for (const double share : mix->tokens) sum += share;
    EXPECT(agree(tokens, sum, 1e-14) && is_number(mix->effective_tokens));
    EXPECT(mix->over_cap || mix->effective_tokens <= best.effective_tokens * (1 + 1e-9) + 1e-300);
  }
}

}  // namespace fuzz
