// Fits, calibrations, forecasts and pilots.
#pragma once

#include "input.hpp"

namespace fuzz {

template <class Law>
void fuzz_fit(Input& in, const Law& law) {
  std::vector<dw::Observation> runs(in.size(0, 14));
  for (dw::Observation& row : runs) row = {in.run(), in.number(0.5, 20)};
  dw::FitOptions options;
  options.tied = in.ConsumeBool();
  if (in.ConsumeBool())
    options = options.hold(static_cast<dw::Constant>(in.ConsumeIntegralInRange(0, 10)), in.number(0.1, 10));
  const bool search = in.ConsumeIntegral<std::uint8_t>() == 77;  // which is slow
  const auto fit = search ? dw::fit_law<Law>(runs, options) : dw::fit_from(runs, law, options);
  EXPECT(is_number(fit.objective) && fit.r_squared <= 1 && !dw::definition(fit.law).empty());
  const dw::Interval range = dw::interval(dw::bootstrap(runs, fit, 2), "alpha");
  EXPECT(range.low <= range.estimate && range.estimate <= range.high);
}

inline void fuzz_r_squared(Input& in) {
  const std::array predicted{in.count(), in.count(), in.count()};
  const std::optional<double> share =
      dw::r_squared(predicted, std::array{in.count(), in.count(), in.count()});
  EXPECT(!share || (*share <= 1 && *share >= -dw::unlimited));
}

inline void check_forecast(Input& in, const dw::Calibration<>& known) {
  const dw::Run run = in.run();
  const double level = in.number(0.01, 0.99);
  const dw::Interval wide = dw::forecast(known, run, level);
  const dw::Interval narrow = dw::forecast(known, run, level / 2);
  EXPECT(agree(wide.estimate, exact_loss(known.law, run), 1e-9));
  EXPECT(wide.low >= 0 && wide.low <= narrow.low && narrow.low <= wide.estimate);
  EXPECT(is_number(wide.high) && wide.high >= narrow.high && narrow.high >= wide.estimate);
}

inline void check_pilots(Input& in, const dw::Calibration<>& known) {
  const dw::Budget b = in.ConsumeBool() ? in.usual_budget() : in.budget();
  const double flops = in.number(1e12, 1e22);
  const std::size_t count = in.size(0, 4);
  const std::vector<dw::Run> pilots = dw::next_pilots(known, b, flops, static_cast<long>(count));
  constexpr double least_pilot = 6 * 50e6 * 250e6;  // docs/pilots.md
  EXPECT(pilots.size() == count ||
         (!pilots.empty() && pilots.size() < count && flops < least_pilot * static_cast<double>(count)));
  double spent = 0;
  for (const dw::Run& run : pilots) {
    EXPECT(accepted([&] { return dw::loss(known.law, run); }) > 0);
    EXPECT(run.params <= b.max_params);
    constexpr double rounding = 1 + 4 * DBL_EPSILON;  // unlike a plan, a pilot is not trimmed to the last bit
    EXPECT(run.unique_tokens / rounding <= b.unique_tokens);
    EXPECT(run.tokens / run.unique_tokens / rounding <= std::max(b.max_epochs, 1.0));
    EXPECT(run.tokens / b.unique_tokens / rounding <= b.max_epochs);
    spent += 6 * run.params * run.tokens;
  }
  EXPECT(spent <= flops);
}

/// On runs that follow a law, some of them far off it, or on any runs at all.
inline void fuzz_calibration(Input& in) {
  const bool is_usual = in.ConsumeBool();
  const dw::BoundedLaw truth = in.usual_law();
  std::vector<dw::Observation> runs(in.size(0, 7));
  for (dw::Observation& row : runs) {
    if (is_usual) {
      row.run = {in.within(1e7, 3e9), in.within(1e8, 1e11), in.within(1e8, 1e11)};
      row.loss = dw::loss(truth, row.run) * (in.size(0, 7) == 7 ? in.within(0.5, 10) : in.within(0.99, 1.01));
    } else {
      row = {in.run(), in.number(0.5, 20)};
    }
  }
  const auto known = is_usual ? accepted([&] { return dw::calibrate(runs); }) : dw::calibrate(runs);
  EXPECT(known.runs.size() + known.outliers.size() == runs.size());
  EXPECT(known.runs.empty() == runs.empty());
  EXPECT(known.noise > 0 && is_number(known.noise));
  for (const double share : {known.basis.scaling, known.basis.ratio, known.basis.repetition})
    EXPECT(share >= 0 && share <= 1);
  for (const std::size_t i : known.outliers) {
    const double expected = dw::loss(known.law, runs.at(i).run);
    EXPECT(runs[i].loss > expected || runs[i].loss < expected / 2);  // diverged, or too low to be real
  }
  const std::size_t next = in.size(0, 3);
  if (next < 2) return check_forecast(in, known);
  if (next == 2) return check_pilots(in, known);
  std::reverse(runs.begin(), runs.end());
  const auto reversed = dw::calibrate(runs);
  EXPECT(dw::definition(reversed.law) == dw::definition(known.law));
  EXPECT(reversed.outliers.size() == known.outliers.size());
}

}  // namespace fuzz
