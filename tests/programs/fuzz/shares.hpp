// The best share of a scarce source beats every other that is allowed.
#pragma once

#include "input.hpp"

namespace fuzz {

inline void fuzz_share(Input& in) {
  dw::ShareLaw truth = in.ConsumeBool() ? dw::presets::share_code : dw::presets::share_wikipedia;
  truth.constants([&](const char*, double& value, double, double) { value *= in.within(1 / 1.5, 1.5); });
  const auto drawn = [&](bool is_usual) {
    return is_usual ? dw::ShareRun{in.within(1e7, 1e11), in.within(1e7, 1e11), in.within(1e9, 1e13),
                                   in.within(1e-3, 1)}
                    : dw::ShareRun{in.count(), in.count(), in.count(), in.number(1e-3, 1)};
  };
  const bool is_usual = in.ConsumeBool();
  std::vector<dw::ShareObservation> runs(in.size(0, 4));
  for (dw::ShareObservation& row : runs) {
    const dw::ShareRun run = drawn(is_usual);
    row = {run.params, run.unique_tokens, run.tokens, run.share,
           is_usual ? dw::loss(truth, run) : in.number(0.5, 20)};
  }
  const auto known =
      is_usual ? accepted([&] { return dw::calibrate_share(runs); }) : dw::calibrate_share(runs);
  EXPECT(known.runs.size() + known.outliers.size() == runs.size());

  const dw::ShareRun rival = drawn(in.ConsumeBool());
  const auto& [params, unique, tokens, share] = rival;
  const dw::ShareRun best = rival.with_share(dw::best_share(known, params, unique, tokens));
  EXPECT(best.share > 0 && best.share <= 1);
  const double most_epochs = std::max(16.0, 2 * known.evidence.epochs);
  EXPECT(best.share * tokens / unique <= most_epochs * (1 + 1e-9));
  const double lowest = dw::loss(known.law, best);
  if (share * tokens / unique <= most_epochs) EXPECT(dw::loss(known.law, rival) >= lowest * (1 - 1e-6));

  const double tolerance = in.number(1e-3, 0.3);
  const dw::ShareRange range = dw::near_best_shares(known, params, unique, tokens, tolerance);
  EXPECT(range.min_share >= 0 && range.min_share <= best.share);
  EXPECT(range.max_share <= 1 && range.max_share >= best.share);
  // The ends are roots in the share, and harm can be a cliff there.
  for (const double end : {range.min_share, std::max(range.max_share * (1 - 1e-9), best.share)})
    EXPECT(dw::loss(known.law, rival.with_share(end)) <= (lowest + tolerance) * (1 + 1e-6));
  const dw::Interval expected = dw::forecast(known, best);
  EXPECT(expected.low <= lowest && lowest <= expected.high && is_number(expected.high));
}

}  // namespace fuzz
